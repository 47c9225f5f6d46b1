#pragma once

#include <vector>

#include "config/recipe.h"
#include "corpus/manifest.h"
#include "corpus/summary.h"

namespace tacodca::corpus {

/// The rows to train on, from all of a recipe's corpora. Each has its audio and an id of its own.
struct Corpus {
  std::vector<Row> rows;
  std::vector<Problem> problems;
  std::vector<CorpusSummary> parts;
  std::vector<SpeakerSummary> speakers;
  bool speakers_are_guessed = true;  ///< Every speaker's name is a folder's, or was typed into subtitles.
};

/// Throws io::InputError when there are several speakers and the recipe chooses none. Guessed speakers are
/// merged, unless `compares_speakers` and a sample of their sound shows several people; no other sound is
/// read.
Corpus read_corpus(const config::Recipe& recipe, bool compares_speakers = false);

/// "anna (120), bob (85) and 3 more".
std::string list_speakers(const std::vector<SpeakerSummary>& speakers, std::size_t at_most);

}  // namespace tacodca::corpus
