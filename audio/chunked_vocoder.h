#pragma once

#include <functional>
#include <vector>

#include "tacodca/audio.h"

namespace tacodca::audio {

/// Turns a spectrogram into sound while it is still growing, and in memory that does not grow with it.
/// A chunk is vocoded with its neighbouring frames and ends at a quiet frame, where the next is faded in. For
/// a vocoder that sees no further than `context_frames`, the result is that of one pass.
class ChunkedVocoder {
 public:
  struct Method {
    std::function<std::vector<float>(const Spectrogram&)> vocode;  ///< Returns frames * hop_size samples.
    int hop_size;
    int context_frames;
  };

  /// Each chunk is between half of `chunk_frames` and `chunk_frames` long.
  ChunkedVocoder(Method method, int chunk_frames) : method_(std::move(method)), chunk_frames_(chunk_frames) {}

  /// Takes more frames, and returns the samples that have become final, if any.
  std::vector<float> add(const Spectrogram& more);
  /// Returns the remaining samples.
  std::vector<float> finish();

 private:
  /// Appends the sound of the frames from first_ to `end`.
  void emit(int end, std::vector<float>& samples);

  Method method_;
  int chunk_frames_;
  Spectrogram held_;
  int first_ = 0;               // Frames before this are only context.
  std::vector<float> overlap_;  // How the last chunk would have gone on, for one frame.
};

}  // namespace tacodca::audio
