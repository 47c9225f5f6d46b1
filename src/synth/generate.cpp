#include "synth/generate.h"

#include "amp/autocast.h"
#include "synth/stop_rule.h"

namespace tacodca::synth {
namespace {

model::PackedDecoder pack(const model::Voice& voice, const std::string& weights) {
  const at::NoGradGuard no_grad;
  const amp::Autocast autocast(amp::Precision::kFp32);
  if (weights != "fp32" && weights != "bf16" && weights != "int8") {
    throw std::invalid_argument("unknown weights \"" + weights + "\"; choose fp32, bf16 or int8");
  }
  const attention::ProductFormat format{
      weights == "bf16" ? kernels::Rounding::kBFloat16 : kernels::Rounding::kNone, weights == "int8"};
  if (voice.model.device().is_cpu()) return {voice.model.decoder(), voice.r, {format, voice.path()}};
  if (weights != "fp32") throw std::invalid_argument(weights + " weights are for the CPU; add --device cpu");
  return {voice.model.decoder(), voice.r, {format, attention::Path::kReference}};
}

/// Puts an utterance through the postnet as it grows, in memory that does not grow with it.
class Refiner {
 public:
  Refiner(const model::Tacotron2& model, const model::Pass& pass)
      : model_(model), pass_(pass), held_(0, model.architecture().bands) {}

  void add(const float* frames, int count) {
    held_.values.insert(held_.values.end(), frames, frames + std::ptrdiff_t{count} * held_.bands);
    held_.frames += count;
  }
  /// How many frames the postnet has all that it needs for.
  int ready(bool ended) const { return held_.frames - done_ - (ended ? 0 : model_.postnet_reach()); }

  audio::Spectrogram take(int count) {
    model::Ragged speech;
    speech.append(held_.frames);
    const Tensor seen = at::tensor(held_.values).view({held_.frames, held_.bands}).to(model_.device());
    audio::Spectrogram refined =
        model_.to_spectrogram(model_.refine(seen, speech, pass_).narrow(0, done_, count));
    const int spent = std::max(0, done_ + count - model_.postnet_reach());
    held_ = held_.slice(spent, held_.frames);
    done_ += count - spent;
    return refined;
  }

 private:
  const model::Tacotron2& model_;
  const model::Pass& pass_;
  audio::Spectrogram held_;
  int done_ = 0;  // Of those held, which the next frames see.
};

}  // namespace

Generator::Generator(const model::Voice& voice, GenerateOptions options)
    : voice_(voice), options_(std::move(options)), decoder_(pack(voice, options_.weights)) {}

std::int64_t Generator::step_limit(std::int64_t tokens) const {
  const auto count = static_cast<double>(tokens);
  const double frames = options_.limit_frames_per_token > 0
                            ? options_.limit_frames_per_token * count
                            : std::min(39 * count, 3 * voice_.frames_per_token * count +
                                                       voice_.recipe.audio.mel.frames_per_second());
  return std::max<std::int64_t>(1, static_cast<std::int64_t>(frames) / voice_.r);
}

std::vector<Generated> Generator::operator()(data::Batch batch, const Listener& listener) const {
  const int frames_at_a_time = listener ? 64 : 2048;
  const at::NoGradGuard no_grad;
  const amp::Autocast autocast(options_.weights == "fp32" ? amp::Precision::kFp32
                                                          : amp::choose_precision("auto"));
  const model::Pass pass = model::make_pass(batch, /*training=*/false, voice_.path());
  const model::EncodedText encoded = voice_.model.encode(batch, pass);
  const std::int64_t band_tokens = decoder_.sees_whole_text() ? encoded.text.rows() : options_.band_tokens;
  model::FreeRun run(decoder_, model::Band(encoded.values, encoded.text, band_tokens), pass);
  const model::Band& band = run.band();

  std::vector<Generated> results;
  std::vector<StopRule> stop_rules;
  std::vector<Refiner> refiners;
  for (const std::int64_t tokens : encoded.text.lengths()) {
    results.push_back({{}, attention::Alignment(static_cast<int>(tokens))});
    refiners.emplace_back(voice_.model, pass);
    stop_rules.emplace_back(tokens, voice_.r / voice_.frames_per_token);
  }

  while (!band.utterances().empty()) {
    const model::FreeRun::Step step = run.advance();
    const attention::Rows new_frames(step.frames), alignments(step.alignments);
    const auto stop_probabilities = step.stop_probabilities.accessor<float, 1>();
    std::vector<std::int64_t> going_on;
    for (std::int64_t row = 0; row < std::ssize(band.utterances()); ++row) {
      const std::int64_t index = band.utterances()[row];
      attention::Alignment& alignment = results[index].alignment;
      refiners[index].add(new_frames[row], voice_.r);
      alignment.append(alignments[row], static_cast<int>(band.first_token(row)),
                       static_cast<int>(band.memory().lengths[row]));
      results[index].stopped =
          stop_rules[index].stops_after(alignment.peaks().back(), stop_probabilities[row]);
      const bool ended = results[index].stopped || alignment.steps() >= step_limit(alignment.tokens());
      if (!ended) going_on.push_back(row);
      if (!ended && refiners[index].ready(false) < frames_at_a_time) continue;
      const audio::Spectrogram more = refiners[index].take(refiners[index].ready(ended));
      results[index].mel.append(more);
      if (listener) listener(index, more);
    }
    run.keep(going_on);
  }
  for (Generated& result : results)
    result.errors = attention::reading_errors(result.alignment, voice_.r / voice_.frames_per_token);
  return results;
}

}  // namespace tacodca::synth
