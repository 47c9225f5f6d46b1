#pragma once

#include <exception>

#include "synth/stream.h"

namespace tacodca::synth {

/// What the scheduler knows of one stream and of whoever hears it. It is used under the scheduler's lock.
struct Listener {
  Listener(const Synthesizer& synthesizer, const SpeakOptions& options, std::function<void()> ready,
           Pace pace)
      : stream(synthesizer, options, pace), on_ready(std::move(ready)) {}

  Stream stream;
  std::function<void()> on_ready;  ///< Empty once the listener has gone.
  bool closed = false;
  bool rendering = false;  ///< A worker has taken a part, and has not yet placed it.
  std::exception_ptr failure;
  std::vector<Chunk> untaken;
  double untaken_seconds = 0;
  double underrun = 0;  ///< When a listener who plays the sound as it comes will have heard all so far.

  bool has_ended() const { return closed && !rendering && stream.pending().empty(); }

  /// The underrun deadline of a sentence: when its next frame must have been decoded.
  double due(const Utterance* utterance) const {
    double ahead = -stream.chunk_frames();
    for (const auto& before : stream.pending()) {
      if (before.get() == utterance)
        return underrun + seconds_of(std::max(0.0, ahead + before->decoded.frames));
      ahead += frames_left(*before);
    }
    return 0;  // It was dropped, and should leave its batch at once.
  }

  /// The sentences not yet begun that have under `seconds` of unrendered speech before them.
  Stream::Utterances coming(double seconds) const {
    Stream::Utterances found;
    for (auto next = stream.pending().begin(); next != stream.pending().end() && seconds > 0; ++next) {
      if (!(*next)->begun) found.push_back(*next);
      seconds -= seconds_of(frames_left(**next));
    }
    return found;
  }

  /// Whether the listener waits on this sentence for a first sound.
  bool opens_with(const Utterance& utterance) const {
    return stream.frames_taken() == 0 && &utterance == stream.pending().front().get();
  }

 private:
  static double frames_left(const Utterance& utterance) {
    return std::max<double>(utterance.decoded.frames, utterance.result ? 0 : utterance.expected_frames);
  }
  double seconds_of(double decoded_frames) const {
    return decoded_frames / stream.options().rate / stream.synthesizer().settings().frames_per_second();
  }
};

}  // namespace tacodca::synth
