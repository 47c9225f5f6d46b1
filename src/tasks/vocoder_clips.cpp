#include "tasks/vocoder_clips.h"

#include <set>

#include "audio/mel.h"
#include "data/loader.h"
#include "eval/teacher_forced.h"
#include "io/parallel.h"
#include "io/progress.h"
#include "io/random.h"

namespace tacodca::tasks {
namespace {

std::vector<bool> find_sonorants(const audio::Spectrogram& mel, const audio::MelSettings& settings) {
  const std::vector<double> corners = audio::band_corners_hz(settings);
  const auto to_log_power = static_cast<float>(2 * settings.nepers_per_unit());
  std::vector<float> low(mel.frames);
  std::vector<float> high(mel.frames);
  for (int frame = 0; frame < mel.frames; ++frame) {
    for (int band = 0; band < mel.bands; ++band)
      (corners[band + 1] < 1000 ? low : high)[frame] += std::exp(to_log_power * mel.frame(frame)[band]);
  }
  const float quiet = 1e-3F * std::ranges::max(low);
  std::vector<bool> sonorant(mel.frames);
  for (int frame = 0; frame < mel.frames; ++frame)
    sonorant[frame] = low[frame] > std::max(3 * high[frame], quiet);
  return sonorant;
}

/// A clip that stands in the list more often is likelier to be chosen, though only once.
std::vector<VocoderClip> choose_clips(std::vector<const data::Utterance*> utterances,
                                      std::int64_t most_frames) {
  io::shuffle(utterances, /*key=*/0);
  std::vector<VocoderClip> clips;
  std::set<const data::Utterance*> chosen;
  std::int64_t frames = 0;
  for (const data::Utterance* utterance : utterances) {
    if (frames > most_frames) break;
    if (!chosen.insert(utterance).second) continue;
    clips.push_back({.utterance = utterance});
    frames += utterance->frames;
  }
  return clips;
}

}  // namespace

std::vector<VocoderClip> load_vocoder_clips(const model::Voice& voice, const data::Dataset& dataset,
                                            const std::vector<const data::Utterance*>& utterances,
                                            std::int64_t max_samples, int threads, bool show_progress) {
  constexpr std::size_t kClipsAtOnce = 16;
  const audio::MelSettings& settings = voice.recipe.audio.mel;
  std::vector<VocoderClip> clips = choose_clips(utterances, max_samples / settings.hop_size);
  std::optional<io::ProgressBar> bar;
  if (show_progress) bar.emplace("Tracking pitch", std::ssize(clips));
  for (std::size_t first = 0; first < clips.size(); first += kClipsAtOnce) {
    const std::span some = std::span(clips).subspan(first, std::min(kClipsAtOnce, clips.size() - first));
    std::vector<data::Example> examples(some.size());
    io::parallel_for(some.size(), threads, [&](std::size_t index) {
      VocoderClip& clip = some[index];
      examples[index] = data::load_example(dataset, *clip.utterance, 0);
      clip.wave = {settings.sample_rate, dataset.samples(*clip.utterance)};
      clip.pitch = audio::track_pitch(clip.wave);
      clip.phase = {clip.wave, clip.pitch};
      clip.mel = examples[index].mel;
      clip.sonorant = find_sonorants(clip.mel, settings);
    });
    std::vector<eval::TeacherForced> forced =
        eval::teacher_force(voice, examples, {}, {.device = voice.model.parameters().device()});
    for (std::size_t index = 0; index < some.size(); ++index)
      some[index].predicted_mel = std::move(forced[index].mel);
    if (bar) bar->advance(std::ssize(some));
  }
  return clips;
}

}  // namespace tacodca::tasks
