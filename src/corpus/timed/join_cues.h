#pragma once

#include <span>
#include <vector>

#include "audio/pauses.h"
#include "corpus/manifest.h"

namespace tacodca::corpus {

/// A longer sentence is cut at a pause inside it, if it has one.
inline constexpr double kLongestSentenceSeconds = 12;

/// Replaces the cues among one recording's rows by sentences that begin and end in its pauses, each with the
/// id and the line of its first cue. A sentence with no pause near an end becomes a problem instead.
void join_cues(std::vector<Row>& rows, std::span<const audio::Pause> pauses, std::vector<Problem>& problems);

}  // namespace tacodca::corpus
