#include "audio/chunked_vocoder.h"

#include <algorithm>
#include <cmath>

namespace tacodca::audio {

std::vector<float> ChunkedVocoder::add(const Spectrogram& more) {
  held_.append(more);
  const auto loudness = [&](int frame) {
    return *std::max_element(held_.frame(frame), held_.frame(frame + 1));
  };
  std::vector<float> samples;
  while (held_.frames > first_ + chunk_frames_ + method_.context_frames) {
    int quietest = first_ + chunk_frames_;
    for (int frame = first_ + (chunk_frames_ + 1) / 2; frame < first_ + chunk_frames_; ++frame) {
      if (loudness(frame) < loudness(quietest)) quietest = frame;
    }
    emit(quietest, samples);
  }
  const int spent = std::max(0, first_ - method_.context_frames);
  if (spent > 0) held_ = held_.slice(spent, held_.frames);
  first_ -= spent;
  return samples;
}

std::vector<float> ChunkedVocoder::finish() {
  std::vector<float> samples;
  if (first_ < held_.frames) emit(held_.frames, samples);
  return samples;
}

void ChunkedVocoder::emit(int end, std::vector<float>& samples) {
  const int from = std::max(0, first_ - method_.context_frames);
  const int to = std::min(held_.frames, end + 1 + method_.context_frames);
  std::vector<float> sound = method_.vocode(held_.slice(from, to));
  const auto at = [&](int frame) { return sound.begin() + std::ptrdiff_t{frame - from} * method_.hop_size; };
  for (std::ptrdiff_t index = 0; index < std::ssize(overlap_); ++index) {
    float& sample = at(first_)[index];
    sample =
        std::lerp(overlap_[index], sample, static_cast<float>(index) / static_cast<float>(overlap_.size()));
  }
  samples.insert(samples.end(), at(first_), at(end));
  overlap_.assign(at(end), at(std::min(to, end + 1)));
  first_ = end;
}

}  // namespace tacodca::audio
