#include "tasks/nearest_speaker.h"

#include "data/loader.h"
#include "synth/generate.h"
#include "text/transfer.h"

namespace tacodca::tasks {
namespace {

/// The mean of a speaker's louder frames: the lower bands without their level, and then any pitch.
/// The upper bands are left out, since they show the recording more than the person.
Tensor mean_of_loud_frames(std::span<const audio::Spectrogram> mels) {
  constexpr double kOctaveWeight = 20;  // So a semitone counts about as much as 2 dB in each of 60 bands.
  std::vector<Tensor> means;
  for (const audio::Spectrogram& mel : mels) {
    const Tensor frames =
        at::tensor(mel.values).view({mel.frames, mel.bands}).narrow(1, 0, (3 * mel.bands + 3) / 4);
    const Tensor levels = frames.mean(1, /*keepdim=*/true);
    std::vector<float> octaves;
    for (int frame = 0; frame < mel.frames; ++frame)
      octaves.push_back(std::log2(std::max(1.0F, mel.pitch_at(frame).hz)));
    const Tensor is_loud = (levels >= levels.median()).to(at::kFloat);
    const Tensor features = at::cat({frames - levels, kOctaveWeight * at::tensor(octaves).unsqueeze(1)}, 1);
    means.push_back((features * is_loud).sum(0) / is_loud.sum());
  }
  return at::stack(means).mean(0);
}

/// One of the corpus's texts as each of the source's speakers: [speakers, features].
Tensor means_of_source(const model::Voice& source, const data::Dataset& dataset) {
  constexpr int kTokens = 50;
  const auto clip = std::ranges::min_element(dataset.train, {}, [](const data::Utterance& each) {
    return std::abs(std::ssize(each.tokens) - kTokens);
  });
  data::Example example{
      .conditioning = {.recording = data::load_example(dataset, *clip, 0).conditioning.recording}};
  for (const std::int32_t token : clip->tokens) {
    const std::string& symbol = dataset.frontend.symbols().names()[token];
    example.tokens.push_back(
        text::source_symbol(symbol, dataset.frontend.settings(), source.frontend).value_or(0));
  }
  std::vector<data::Example> batch(source.speakers.size(), example);
  for (int row = 0; row < std::ssize(batch); ++row) batch[row].conditioning.speaker = row;
  std::vector<Tensor> means;
  for (const synth::Generated& speech : synth::Generator(source)(batch))
    means.push_back(mean_of_loud_frames({&speech.mel, 1}));
  return at::stack(means);
}

}  // namespace

std::vector<int> nearest_speakers(const model::Voice& source, const data::Dataset& dataset,
                                  std::span<const std::string> names) {
  constexpr std::size_t kClips = 24;
  std::vector<int> rows(names.size());
  if (source.speakers.size() < 2 || names.empty()) return rows;
  const Tensor known = means_of_source(source, dataset);
  std::ranges::transform(names, rows.begin(), [&](const std::string& name) {
    std::vector<audio::Spectrogram> mels;
    for (const auto* clips : {&dataset.train, &dataset.held_out}) {
      for (const data::Utterance& clip : *clips) {
        if (mels.size() < kClips && (name.empty() || clip.speaker == name)) mels.push_back(dataset.mel(clip));
      }
    }
    return (known - mean_of_loud_frames(mels)).square().sum(1).nan_to_num(INFINITY).argmin().item<int>();
  });
  return rows;
}

}  // namespace tacodca::tasks
