#pragma once

#include <vector>

#include "audio/excitation.h"
#include "models/vocoders/source_filter.h"

namespace tacodca::model {

struct RenderOptions {
  double semitones = 0;
  bool postfilter = true;
  bool eager = false;  ///< Renders every frame that it can, and does not wait for a whole block.
  ops::PackedWeights* packed = nullptr;  ///< The packed weights; null while they are trained.
  ops::Integers integers = ops::Integers::kNone;
};

/// Runs a SourceFilter over a mel that is still growing, in memory that does not grow with it. On the
/// CPU, its samples are the same in whatever portions the frames come.
class SourceFilterStream {
 public:
  /// `vocoder` must outlive it.
  explicit SourceFilterStream(const SourceFilter& vocoder, const RenderOptions& options = {});

  /// The samples that have become final, if any. With the `last` frames they make frames * hop in all.
  std::vector<float> operator()(const audio::Spectrogram& more, bool last);

 private:
  /// Appends the sound of the next `frames` frames.
  void render(int frames, std::vector<float>& samples);
  /// For the frames from `past` before the block to one after it.
  std::vector<float> next_pulses(const Tensor& octaves, int past, int frames);

  const SourceFilter& vocoder_;
  RenderOptions options_;
  audio::Spectrogram held_;
  int next_ = 0;           // The first frame of held_ that has no sound yet.
  std::int64_t done_ = 0;  // Frames rendered.
  audio::PulseTrain pulses_;
  std::vector<float> past_pulses_;
};

/// A whole mel's frames * hop samples.
std::vector<float> vocode(const SourceFilter& vocoder, const audio::Spectrogram& mel,
                          const RenderOptions& options = {});

}  // namespace tacodca::model
