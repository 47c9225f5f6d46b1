#include "tasks/vocoder_validation.h"

#include <fmt/format.h>

#include "io/run_layout.h"
#include "models/vocoders/source_filter_stream.h"
#include "models/vocoders/spectral_loss.h"
#include "tacodca/audio.h"

namespace tacodca::tasks {
namespace {

constexpr std::size_t kHeardClips = 3;

/// How far sounds are from their recordings, on average.
struct Distances {
  double spectral = 0;
  double pitch_errors = 0;
};

/// The F0 frame error (Chu and Alwan 2009): the share of frames whose voicing is wrong, or whose pitch is
/// over 20% out.
double pitch_errors(const audio::PitchTrack& heard, const audio::PitchTrack& recorded) {
  double wrong = 0;
  for (std::size_t frame = 0; frame < recorded.hz.size(); ++frame) {
    const double time = static_cast<double>(frame) * audio::kPitchStepSeconds;
    const bool far = std::abs(heard.hz_at(time) / recorded.hz[frame] - 1) > 0.2;
    wrong += heard.voiced_at(time) != recorded.voiced[frame] || (recorded.voiced[frame] && far) ? 1 : 0;
  }
  return wrong / static_cast<double>(recorded.hz.size());
}

Distances measure_distances(std::span<const audio::Wave> sounds, std::span<const VocoderClip> clips) {
  const model::SpectralLoss spectral_loss(clips.front().wave.sample_rate, at::kCPU);
  const auto count = static_cast<double>(sounds.size());
  Distances mean;
  for (std::size_t index = 0; index < sounds.size(); ++index) {
    const std::vector<float>& recorded = clips[index].wave.samples;
    const std::int64_t length = std::min(std::ssize(recorded), std::ssize(sounds[index].samples));
    const auto row = [&](const std::vector<float>& samples) {
      return at::tensor(samples).narrow(0, 0, length).unsqueeze(0);
    };
    mean.spectral +=
        spectral_loss(row(sounds[index].samples), row(recorded)).magnitude.item<double>() / count;
    mean.pitch_errors += pitch_errors(audio::track_pitch(sounds[index]), clips[index].pitch) / count;
  }
  return mean;
}

}  // namespace

train::Validation VocoderValidator::operator()(std::int64_t step, bool dry_run) {
  const audio::MelSettings& settings = vocoder_.settings();
  const std::span clips = std::span(clips_).first(dry_run ? 1 : clips_.size());
  while (griffin_lim_.size() < clips.size())
    griffin_lim_.push_back(audio::griffin_lim(clips[griffin_lim_.size()].predicted_mel, settings));
  // The postfilter moves away from the recording on purpose, so the distances are taken without it.
  std::vector<audio::Wave> sounds;
  for (const VocoderClip& clip : clips)
    sounds.push_back(
        {settings.sample_rate, model::vocode(vocoder_, clip.predicted_mel, {.postfilter = false})});
  const Distances own = measure_distances(sounds, clips);
  const Distances baseline = measure_distances(std::span(griffin_lim_).first(clips.size()), clips);
  const double cost = own.spectral + own.pitch_errors;
  const bool wins = is_fit_for_use(cost, baseline.spectral + baseline.pitch_errors);

  train::Validation validation{
      .cost = wins ? std::optional(cost) : std::nullopt,
      .scores = {{"spectral_distance", own.spectral},
                 {"pitch_errors", own.pitch_errors},
                 {"griffin_lim_spectral_distance", baseline.spectral},
                 {"griffin_lim_pitch_errors", baseline.pitch_errors}},
      .summary =
          fmt::format("the vocoder is {}; spectral distance {:.3f} against Griffin-Lim's {:.3f}, pitch "
                      "errors {:.1f}% against {:.1f}%",
                      wins ? "fit for use" : "not yet fit for use", own.spectral, baseline.spectral,
                      100 * own.pitch_errors, 100 * baseline.pitch_errors)};
  for (const auto& [name, value] : validation.scores) validation.record[name] = value;
  validation.record["clips"] = clips.size();
  validation.record["beats_griffin_lim"] = wins;

  const io::RunLayout run;
  for (std::size_t index = 0; index < std::min(kHeardClips, clips.size()); ++index) {
    const data::Utterance& utterance = *clips[index].utterance;
    const auto number = static_cast<int>(index + 1);
    validation.record["samples"].push_back(
        {{"text", utterance.written},
         {"recording", validation.add_sound("", run.recording(utterance.id), clips[index].wave)},
         {"griffin_lim",
          validation.add_sound("", fmt::format("samples/griffin-lim-{}.wav", number), griffin_lim_[index])},
         {"file", validation.add_sound(
                      fmt::format("vocoder/{}", number), run.sample(step, number),
                      {settings.sample_rate, model::vocode(vocoder_, clips[index].predicted_mel)})}});
  }
  return validation;
}

}  // namespace tacodca::tasks
