#pragma once

// A sentence is decoded in the shape that a voice's training sentences have, whatever marks it was written
// with.

#include <cstdint>
#include <vector>

#include "text/speech.h"

namespace tacodca::synth {

/// How many of the first tokens are not decoded. After the dots of `...Ha`, or a dash, a voice may take the
/// whole sentence for a pause.
int skipped_tokens(const text::Frontend& frontend, const text::SpeechPiece& sentence);

/// The ids to decode a sentence from: those after the skipped ones, ending in one mark or two. With none, as
/// in a heading, a voice holds the last sound for ever, so the sentence gets a full stop. A few words that
/// end in a clause mark get one in its place, since a voice waits there for more. Of a longer run of marks,
/// as in `Sir,--?`, only the first and the last are kept.
std::vector<std::int32_t> with_full_stop(const text::Frontend& frontend, const text::SpeechPiece& sentence);

}  // namespace tacodca::synth
