#include "synth/prosody.h"

#include <algorithm>
#include <cmath>

#include "audio/limiter.h"
#include "audio/stretch.h"

namespace tacodca::synth {
namespace {

/// Frames [first, end) over which one side of the prosody has one value.
struct EvenStretch {
  int first;
  int end;
  double value;
};

std::vector<EvenStretch> stretches_of(std::span<const ProsodyChange> changes, double text::Prosody::* side,
                                      int frames) {
  std::vector<EvenStretch> stretches;
  for (std::size_t i = 0; i < changes.size(); ++i) {
    const EvenStretch next{changes[i].frame, i + 1 < changes.size() ? changes[i + 1].frame : frames,
                           changes[i].prosody.*side};
    if (next.end == next.first) continue;
    if (stretches.empty() || stretches.back().value != next.value) stretches.push_back(next);
    stretches.back().end = next.end;
  }
  return stretches;
}

/// Each pitch is vocoded with some of its neighbours' frames, and fades in over one hop.
std::vector<float> vocode_pitches(const audio::Spectrogram& mel, std::span<const EvenStretch> pitches,
                                  const Vocoder& vocoder, double semitones, std::ptrdiff_t hop) {
  constexpr int kContextFrames = 16;
  std::vector<float> samples(mel.frames * hop);
  for (const auto& [first, end, shift] : pitches) {
    const int seen = std::max(0, first - kContextFrames);
    const std::vector<float> part = vocoder(mel.slice(seen, std::min(mel.frames, end + kContextFrames)),
                                            std::clamp(semitones + shift, -kMaxSemitones, kMaxSemitones));
    for (std::ptrdiff_t i = first * hop; i < std::min(mel.frames, end + 1) * hop; ++i) {
      const float share =
          first == 0 ? 1 : std::min(1.0F, static_cast<float>(i - first * hop) / static_cast<float>(hop));
      samples[i] = std::lerp(samples[i], part[i - seen * hop], share);
    }
  }
  return samples;
}

/// The gain glides over one hop, since a step would click.
void apply_gains(std::vector<float>& samples, std::span<const EvenStretch> gains, std::ptrdiff_t hop) {
  double before = gains.front().value;
  for (const auto& [first, end, gain] : gains) {
    for (std::ptrdiff_t i = first * hop; i < end * hop; ++i) {
      const double glided = std::min(1.0, static_cast<double>(i - first * hop) / static_cast<double>(hop));
      samples[i] *= static_cast<float>(std::lerp(before, gain, glided));
    }
    before = gain;
  }
  // The peaks between samples, and those that a codec adds, need some room.
  constexpr float kCeiling = 0.95F;
  if (std::ranges::max(gains, {}, &EvenStretch::value).value > 1)
    samples = audio::limit_peaks(std::move(samples), kCeiling);
}

}  // namespace

void apply_rates(audio::Spectrogram& mel, std::span<ProsodyChange> changes, std::span<double> times) {
  const std::vector<EvenStretch> rates = stretches_of(changes, &text::Prosody::rate, mel.frames);
  if (rates.empty()) return;
  audio::Spectrogram stretched(0, mel.bands);
  std::vector<double> new_firsts{0};
  for (const auto& [first, end, rate] : rates) {
    stretched.append(audio::Stretcher(rate)(mel.slice(first, end)));
    new_firsts.push_back(stretched.frames);
  }
  const auto moved = [&](double frame) {
    const std::size_t index =
        std::ranges::upper_bound(rates, frame, {}, &EvenStretch::first) - rates.begin() - 1;
    const EvenStretch& old = rates[index];
    return std::lerp(new_firsts[index], new_firsts[index + 1], (frame - old.first) / (old.end - old.first));
  };
  for (ProsodyChange& change : changes) change.frame = static_cast<int>(std::lround(moved(change.frame)));
  for (double& time : times) time = moved(time);
  mel = std::move(stretched);
}

std::vector<float> vocode_with(const audio::Spectrogram& mel, std::span<const ProsodyChange> changes,
                               const Vocoder& vocoder, double semitones) {
  if (mel.frames == 0) return {};
  const int hop = vocoder.settings().hop_size;
  const std::vector<EvenStretch> pitches = stretches_of(changes, &text::Prosody::semitones, mel.frames);
  std::vector<float> samples =
      vocoder.has_pitch() ? vocode_pitches(mel, pitches, vocoder, semitones, hop) : vocoder(mel);
  apply_gains(samples, stretches_of(changes, &text::Prosody::gain, mel.frames), hop);
  return samples;
}

}  // namespace tacodca::synth
