#pragma once

// A sentence on its way into the decoder, and out of it.

#include "audio/stretch.h"
#include "synth/full_stop.h"
#include "synth/generate.h"
#include "synth/pause.h"
#include "synth/synthesizer.h"

namespace tacodca::synth {

inline data::Example example_of(const text::SpeechPiece& piece, const SpeakOptions& options,
                                const model::Voice& voice) {
  return {.tokens = with_full_stop(voice.frontend, piece),
          .dropout_seed = io::derive_key(options.seed, 0),
          .speaker = voice.find_speaker(options.speaker)};
}

/// At the rate of `spoken`, which it is to be a piece of.
inline SpokenPiece piece_of(const Spoken& spoken, text::SpeechPiece text, Generated generated) {
  generated.alignment.shorten(static_cast<int>(text.ids.size()));
  const int pause = pause_frames(spoken, text.pause);
  return {std::move(text),
          audio::Stretcher(spoken.rate)(generated.mel),
          std::move(generated.alignment),
          generated.stopped,
          pause,
          generated.errors};
}

}  // namespace tacodca::synth
