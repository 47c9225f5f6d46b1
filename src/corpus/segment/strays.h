#pragma once

#include <span>

#include "corpus/segment/aligner.h"

namespace tacodca::corpus {

/// A second or two of any speech, or of music, fits some words among hundreds by chance. So a short run of
/// matches is believed only where it lies, in the script too, between two long runs that leave few words for
/// it. Any other becomes not found.
void drop_stray_matches(std::span<const Phrase> phrases, const Script& script, std::span<Match> matches);

}  // namespace tacodca::corpus
