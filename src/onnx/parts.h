#pragma once

// The parts of a voice's graph, in the order that data flows through them. Each restates a part of the
// program, which is its specification, and tests/cli/test_onnx.py holds the two together.

#include "models/vocoders/source_filter.h"
#include "models/voice.h"
#include "onnx/layers.h"
#include "onnx/spelling.h"

namespace tacodca::onnx {

/// From a host's ids to the voice's symbols. Both are vectors, and may hold padding.
Value rewrite(const Value& ids, const Spelling& spelling, const text::SymbolTable& symbols);

struct Sentence {
  Value symbols;  ///< [tokens], and never empty.
  Value has_speech;
};

/// Drops the padding, and gives the text the first and last marks that synth::with_full_stop would.
Sentence close_sentence(const Value& symbols, const text::Frontend& frontend);

/// `speaker` is a row of the speaker embedding.  Returns [tokens, encoder_dim].
Value encode(const Value& symbols, const Value& speaker, const config::ModelSettings& settings,
             Weights& weights);

struct Decoded {
  Value frames;     ///< [frames, frame width], normalised.
  Value attention;  ///< [steps, tokens], if it was asked for.
};

/// As model::AutoregressiveDecoder does. The prenet's dropout is off unless `is_noisy`, or attention stalls.
Decoded decode(const Value& memory, const Sentence& sentence, const Value& speaker, const Value& is_noisy,
               const model::Voice& voice, Weights& weights, bool with_attention);

/// Adds the postnet's correction, and undoes the normalisation. Takes and returns [frames, frame width].
Value postnet(const Value& frames, const config::ModelSettings& settings, Weights& weights);

/// The sound of a mel, [frames * hop], as model::vocode makes it. mel: [frames, bands], with the octave and
/// the voicing after the bands if it `has_pitch`.
Value vocode(const Value& mel, bool has_pitch, const model::SourceFilter& vocoder);

}  // namespace tacodca::onnx
