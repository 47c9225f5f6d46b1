#include "tasks/speaker_match.h"

#include "data/loader.h"
#include "synth/generate.h"
#include "text/transfer.h"

namespace tacodca::tasks {
namespace {

std::vector<data::Example> spoken_by(const model::Voice& voice, std::vector<data::Example> texts) {
  std::vector<synth::Generated> speech = synth::Generator(voice)(texts);
  for (std::size_t index = 0; index < texts.size(); ++index) texts[index].mel = std::move(speech[index].mel);
  return texts;
}

Tensor frames_in(audio::Spectrogram& mel) {
  return at::from_blob(mel.values.data(), {mel.frames, mel.bands});
}

struct Means {
  Tensor bands;
  double octave = 0;  ///< The mean log2 of the voiced frames' pitch; 0 without a pitch.
};

Means means_of(std::vector<data::Example> examples) {
  Means sums{at::zeros({examples.front().mel.bands})};
  double voicing = 1e-9;
  for (data::Example& example : examples) {
    sums.bands += frames_in(example.mel).sum(0);
    for (const audio::Pitch& pitch : example.mel.pitch) {
      sums.octave += pitch.voicing * std::log2(pitch.hz);
      voicing += pitch.voicing;
    }
  }
  return {sums.bands / data::frame_count(examples), sums.octave / voicing};
}

/// The level and the top quarter of the bands are left out, since they show the recording more than the
/// person.
double distance_between(const Means& first, const Means& second) {
  constexpr double kOctaveWeight = 3;  // So a semitone counts as much as 2 dB in every band.
  const Tensor lower = (first.bands - second.bands).slice(0, 0, (3 * first.bands.size(0) + 3) / 4);
  return std::hypot((lower - lower.mean()).square().mean().sqrt().item<double>(),
                    kOctaveWeight * (first.octave - second.octave));
}

}  // namespace

std::vector<int> nearest_speakers(const model::Voice& source, const data::Dataset& dataset,
                                  std::span<const std::string> names) {
  constexpr std::size_t kTexts = 3;
  const std::vector<int> offered = source.offered_rows();
  std::vector<int> rows(names.size(), offered[0]);
  if (offered.size() == 1 || names.empty()) return rows;

  std::vector<data::Example> texts = data::some_clips(dataset);
  texts.resize(std::min(kTexts, texts.size()));
  for (data::Example& text : texts) {
    for (std::int32_t& token : text.tokens) {
      const std::string& symbol = dataset.frontend.symbols().names()[token];
      token = text::source_symbol(symbol, dataset.frontend.settings(), source.frontend).value_or(0);
    }
  }
  std::vector<Means> known;
  for (const int row : offered) {
    for (data::Example& text : texts) text.conditioning.speaker = row;
    known.push_back(means_of(spoken_by(source, texts)));
  }
  std::ranges::transform(names, rows.begin(), [&](const std::string& name) {
    const auto distance = std::bind_front(distance_between, means_of(data::some_clips(dataset, name)));
    return offered[std::ranges::min_element(known, {}, distance) - known.begin()];
  });
  return rows;
}

data::RecordingCondition usual_recording(const data::Dataset& dataset) {
  const std::vector<data::Example> clips = data::some_clips(dataset);
  data::RecordingCondition mean;
  for (const data::Example& clip : clips) {
    mean.narrowness += clip.conditioning.recording.narrowness / static_cast<float>(clips.size());
    mean.noise += clip.conditioning.recording.noise / static_cast<float>(clips.size());
  }
  return mean;
}

void match_means(model::Voice& voice, const data::Dataset& dataset,
                 std::initializer_list<std::span<data::Example>> rehearsed) {
  const at::NoGradGuard no_grad;
  const std::vector<data::Example> clips = data::some_clips(dataset);
  const Means wanted = means_of(clips), found = means_of(spoken_by(voice, clips));
  const Tensor shift = wanted.bands - found.bands;
  const double octaves = wanted.octave == 0 || found.octave == 0 ? 0 : wanted.octave - found.octave;
  voice.model.shift_means(shift, octaves);
  for (const std::span<data::Example> examples : rehearsed) {
    for (data::Example& example : examples) {
      frames_in(example.mel) += shift;
      for (audio::Pitch& pitch : example.mel.pitch) pitch.hz *= static_cast<float>(std::exp2(octaves));
    }
  }
}

}  // namespace tacodca::tasks
