#pragma once

// What the scheduler knows of one stream. It is read and written under the scheduler's lock.

#include <algorithm>
#include <chrono>
#include <deque>
#include <exception>
#include <optional>

#include "synth/renderer.h"
#include "synth/scheduler.h"

namespace tacodca::synth {

/// On the steady clock.
inline double now_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/// Half a second at the usual hop, of which the postnet and the vocoder hold back a third.
inline constexpr int kFirstPortionFrames = 42;

/// A sentence whose sound is not yet whole.
struct PendingSentence {
  text::SpeechPiece text;
  data::Example example;
  double expected_frames = 0;  ///< Of those not yet rendered, by the speaker's pace.
  bool begun = false;
  audio::Spectrogram decoded;       ///< Frames that wait to be rendered.
  std::optional<Generated> result;  ///< Once its last frame is decoded.

  double frames_left() const {
    return result ? decoded.frames : std::max<double>(decoded.frames, expected_frames);
  }
};

struct Listening {
  const Generator& generator;
  const Vocoder& vocoder;
  const SpeakOptions options;
  const Spoken form;
  const std::function<void()> on_ready;

  std::deque<PendingSentence> sentences;
  bool closed = false;
  bool abandoned = false;
  std::exception_ptr failure;
  Portion untaken;
  std::int64_t frames_rendered = 0;
  double runs_dry = 0;  ///< When a listener who plays the sound as it comes will have heard all so far.

  /// The worker that sets it has the next two to itself, without the lock.
  bool rendering = false;
  std::optional<Renderer> renderer;
  int pause_frames = 0;  ///< Owed before the next sentence.

  bool wanted() const { return !abandoned && !failure; }
  bool has_ended() const { return closed && sentences.empty(); }

  double seconds_of(double decoded_frames) const {
    return decoded_frames / form.rate / form.settings.frames_per_second();
  }
  double seconds_untaken() const {
    return static_cast<double>(untaken.samples.size()) / form.settings.sample_rate;
  }

  /// Portions begin small, to be quick, and double, to be cheap. They follow from the text alone and never
  /// from the load, so that the vocoder rounds as it would with no other stream.
  int portion_frames() const {
    constexpr double kMostFrames = 256;
    return static_cast<int>(std::clamp(static_cast<double>(frames_rendered),
                                       kFirstPortionFrames * std::max(1.0, form.rate),
                                       kMostFrames * form.rate));
  }
  bool has_portion() const {
    return !sentences.empty() && (sentences[0].result || sentences[0].decoded.frames > portion_frames());
  }

  /// When the listener needs the sentence's next frame to have been decoded.
  double due(const PendingSentence& sentence) const {
    double ahead = sentence.decoded.frames - portion_frames();
    for (auto before = sentences.begin(); &*before != &sentence; ++before) ahead += before->frames_left();
    return runs_dry + seconds_of(std::max(0.0, ahead));
  }

  /// Those not yet begun that have under `seconds` of unrendered speech before them.
  std::vector<PendingSentence*> coming(double seconds) {
    std::vector<PendingSentence*> found;
    for (auto next = sentences.begin(); next != sentences.end() && seconds > 0; ++next) {
      if (!next->begun) found.push_back(&*next);
      seconds -= seconds_of(next->frames_left());
    }
    return found;
  }
  /// Whether the listener waits on this sentence for a first sound.
  bool opens_with(const PendingSentence& sentence) const {
    return frames_rendered == 0 && &sentence == &sentences.front();
  }
};

}  // namespace tacodca::synth
