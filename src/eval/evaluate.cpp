#include "eval/evaluate.h"

#include "audio/cepstrum.h"
#include "corpus/check/reference_times.h"
#include "eval/teacher_forced.h"
#include "synth/generate.h"
#include "synth/pictures.h"

namespace tacodca::eval {
namespace {

/// Adds up the scores of one clip after another.
class Tally {
 public:
  Tally(const model::Voice& voice, std::span<const data::Utterance> clips,
        std::filesystem::path reference_times)
      : voice_(voice),
        reference_times_(std::move(reference_times)),
        step_seconds_(voice.r / voice.recipe.audio.mel.frames_per_second()),
        share_(1.0 / static_cast<double>(clips.size())) {
    result_.scores = {.step = voice.step, .r = voice.r, .clips = static_cast<int>(clips.size())};
    std::vector<const data::Utterance*> by_length;
    for (const data::Utterance& clip : clips) by_length.push_back(&clip);
    std::ranges::stable_sort(by_length, {}, &data::Utterance::frames);
    pictured_ = {by_length[by_length.size() / 2], by_length.back()};
  }

  void add(const data::Utterance& clip, const data::Example& example, const TeacherForced& forced,
           const synth::Generated& generated) {
    Scores& scores = result_.scores;
    const audio::Spectrogram& truth = example.mel;
    const double advance = voice_.r / voice_.pace_of(example.speaker);
    const attention::ReadingErrors forced_errors = attention::reading_errors(forced.alignment, advance);
    scores.loss += share_ * forced.loss;
    scores.text_gain += share_ * forced.text_gain();
    scores.focus += share_ * attention::focus(forced.alignment);
    scores.distance_from_line += share_ * attention::distance_from_line(forced.alignment);
    in_order_ += forced_errors.skips + forced_errors.repeats == 0 ? 1 : 0;

    const attention::ReadingErrors& errors = generated.errors;
    const audio::MelSettings& settings = voice_.recipe.audio.mel;
    const audio::Spectrogram mean_frame = voice_.model.to_spectrogram(at::zeros({1, truth.bands}));
    scores.skips += errors.skips;
    scores.repeats += errors.repeats;
    stopped_ += generated.stopped ? 1 : 0;
    result_.clips.push_back({&clip, audio::mcd_dtw(generated.mel, truth, settings), errors.skips,
                             errors.repeats, generated.stopped, generated.mel});
    scores.mcd_dtw += share_ * result_.clips.back().mcd_dtw;
    scores.mcd_dtw_mean_frame += share_ * audio::mcd_dtw(mean_frame, truth, settings);

    rank_last_clip();

    const std::vector<int> reference = compare_with_reference(clip, forced.alignment);
    if (std::ranges::count(pictured_, &clip) > 0)
      draw(clip, forced.alignment, reference, generated.alignment);
    if (&clip == pictured_[0])
      std::tie(result_.example_text, result_.example_mel) = std::tie(clip.text, generated.mel);
  }

  Evaluation finish() && {
    Scores& scores = result_.scores;
    scores.read_in_order = static_cast<double>(in_order_) / scores.clips;
    scores.stop_rate = static_cast<double>(stopped_) / scores.clips;
    if (timed_clips_ > 0) {
      scores.within_one_token = within_one_token_ / timed_clips_;
      scores.straight_line = straight_line_ / timed_clips_;
    }
    return std::move(result_);
  }

 private:
  void rank_last_clip() {
    std::vector<ClipScore>& clips = result_.clips;
    const auto badness = [](const ClipScore& clip) {
      return std::tuple(!clip.stopped, clip.skips + clip.repeats,
                        std::isnan(clip.mcd_dtw) ? HUGE_VAL : clip.mcd_dtw);
    };
    const auto last = clips.end() - 1;
    std::rotate(std::ranges::upper_bound(clips.begin(), last, badness(*last), std::greater{}, badness), last,
                clips.end());
    for (std::size_t index = kWorstClips; index < clips.size(); ++index) clips[index].mel = {};
  }

  /// Returns the reference path, which is empty for a clip without times.
  std::vector<int> compare_with_reference(const data::Utterance& clip,
                                          const attention::Alignment& alignment) {
    const auto times = corpus::reference_times(reference_times_, clip);
    if (!times) return {};
    std::vector<double> ends;
    for (const corpus::TokenTime& time : *times) ends.push_back(time.end);
    std::vector<int> reference = attention::reference_path(ends, alignment.steps(), step_seconds_);
    within_one_token_ += attention::within_one_token(alignment.peaks(), reference);
    straight_line_ += attention::within_one_token(
        attention::straight_line(alignment.tokens(), alignment.steps()), reference);
    ++timed_clips_;
    return reference;
  }

  void draw(const data::Utterance& clip, const attention::Alignment& forced,
            const std::vector<int>& reference, const attention::Alignment& free_running) {
    std::vector<std::string> tokens;
    tokens.reserve(clip.tokens.size());
    for (const std::int32_t id : clip.tokens) tokens.push_back(voice_.frontend.symbols().names()[id]);
    const std::string title =
        clip.id + ", step " + std::to_string(voice_.step) + ", r = " + std::to_string(voice_.r);
    const char* mode =
        reference.empty() ? ", teacher-forced" : ", teacher-forced (the line is the reference)";
    result_.pictures.push_back(synth::alignment_panel(forced, tokens, step_seconds_, title + mode));
    result_.pictures.back().overlay.assign(reference.begin(), reference.end());
    result_.pictures.push_back(
        synth::alignment_panel(free_running, tokens, step_seconds_, title + ", free-running"));
  }

  const model::Voice& voice_;
  std::filesystem::path reference_times_;
  double step_seconds_;
  double share_;
  std::array<const data::Utterance*, 2> pictured_{};
  Evaluation result_;
  int in_order_ = 0;
  int stopped_ = 0;
  int timed_clips_ = 0;
  double within_one_token_ = 0;
  double straight_line_ = 0;
};

}  // namespace

std::span<const data::Utterance> evaluation_clips(const data::Dataset& dataset) {
  constexpr std::size_t kMostTrainingClips = 16;
  if (!dataset.held_out.empty()) return dataset.held_out;
  return std::span(dataset.train).first(std::min(kMostTrainingClips, dataset.train.size()));
}

Evaluation evaluate(const model::Voice& voice, const data::Dataset& dataset,
                    std::span<const data::Utterance> clips, const std::filesystem::path& reference_times,
                    const ops::ExecutionContext& context, const synth::GenerateOptions& options) {
  const std::vector<std::int32_t> other_words = running_text(dataset);
  const synth::Generator generate(voice, options, context);
  Tally tally(voice, clips, reference_times);
  for_each_batch(dataset, clips, [&](std::span<const data::Utterance> some, data::Batch batch) {
    const std::vector<TeacherForced> forced = teacher_force(voice, batch, other_words, context);
    const std::vector<synth::Generated> generated = generate(batch);
    for (std::size_t index = 0; index < some.size(); ++index) {
      tally.add(some[index], batch[index], forced[index], generated[index]);
    }
  });
  return std::move(tally).finish();
}

}  // namespace tacodca::eval
