#pragma once

#include <optional>
#include <span>
#include <vector>

#include "corpus/segment/anchors.h"

namespace tacodca::corpus {

/// A model of the reader's letters, and the places where it finds the script.
struct AnchoredModel {
  LetterModel model;
  std::vector<Anchor> anchors;
};

/// Learns the voice from the recording itself. Returns nothing if no part of it fits the script.
std::optional<AnchoredModel> learn_voice(std::span<const Phrase> phrases, const Script& script, int threads);

}  // namespace tacodca::corpus
