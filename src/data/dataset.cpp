#include "data/dataset.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "data/clip_features.h"
#include "data/speaker_names.h"
#include "io/error.h"
#include "io/parallel.h"

namespace tacodca::data {
namespace {

constexpr std::size_t kClipsPerBlock = 64;
/// A band that the recordings leave empty barely varies; dividing by less would blow its noise up.
constexpr double kMinDeviation = 0.05;

struct BandSums {
  double values = 0;
  double squares = 0;
};

}  // namespace

audio::Spectrogram Dataset::mel(const Utterance& utterance) const {
  audio::Spectrogram whole = features->mel(utterance, *this);
  if (utterance.first_frame < 0) return whole;
  return whole.slice(utterance.first_frame, utterance.first_frame + utterance.frames);
}

std::vector<float> Dataset::samples(const Utterance& utterance) const {
  std::vector<float> whole = features->samples(utterance, *this);
  if (utterance.first_frame < 0) return whole;
  const auto at = [&](std::ptrdiff_t frame) {
    return whole.begin() + std::min(frame * features->settings().hop_size, std::ssize(whole));
  };
  return {at(utterance.first_frame), at(utterance.first_frame + utterance.frames)};
}

int Dataset::speaker_of(const Utterance& utterance) const {
  if (speakers.empty()) return 0;
  if (const std::optional<int> index = find_speaker(utterance.speaker, speakers)) return *index;
  throw io::InputError(
      utterance.source_file, utterance.source_line,
      fmt::format(
          R"(the voice has no speaker "{}", only "{}"; choose those with data.speakers, or add one with `tacodca train --from`)",
          utterance.speaker, fmt::join(speakers, R"(", ")")));
}

void measure_mel_statistics(Dataset& dataset, int bands, int threads) {
  const std::vector<Utterance>& clips = dataset.train;
  if (clips.empty()) return;
  // Fixed blocks, added up in order, keep the rounding independent of the threads.
  std::vector blocks((clips.size() - 1) / kClipsPerBlock + 1, std::vector<BandSums>(bands));
  io::parallel_for(blocks.size(), threads, [&](std::size_t block) {
    const std::size_t end = std::min(clips.size(), (block + 1) * kClipsPerBlock);
    for (std::size_t clip = block * kClipsPerBlock; clip < end; ++clip) {
      const audio::Spectrogram mel = dataset.mel(clips[clip]);
      for (int frame = 0; frame < mel.frames; ++frame) {
        for (int band = 0; band < bands; ++band) {
          const double value = mel.frame(frame)[band];
          blocks[block][band].values += value;
          blocks[block][band].squares += value * value;
        }
      }
    }
  });

  double frames = 0;
  for (const Utterance& clip : clips) frames += clip.frames;
  dataset.mel_mean.resize(bands);
  dataset.mel_deviation.resize(bands);
  for (int band = 0; band < bands; ++band) {
    BandSums total;
    for (const std::vector<BandSums>& block : blocks) {
      total.values += block[band].values;
      total.squares += block[band].squares;
    }
    const double mean = total.values / frames;
    const double variance = std::max(total.squares / frames - mean * mean, kMinDeviation * kMinDeviation);
    dataset.mel_mean[band] = static_cast<float>(mean);
    dataset.mel_deviation[band] = static_cast<float>(std::sqrt(variance));
  }
}

}  // namespace tacodca::data
