#pragma once

#include <optional>
#include <string>
#include <vector>

#include "eval/evaluate.h"

namespace tacodca::eval {

/// How a voice reads sentences that it was not trained on. A small corpus has too few held-out clips to say.
struct NewSentenceScores {
  int sentences = 0;
  int stalled = 0;  ///< The sentences that did not stop unaided.
  int misread = 0;  ///< The sentences with a skip or a repeat.
  /// The MCD-DTW from another voice's reading of them, where they come with one. It grows as a voice forgets.
  std::optional<double> drift;
};

/// Sentences that no clip holds, each the start of one clip and the end of another by the same speaker.
std::vector<data::Example> spliced_sentences(const data::Dataset& dataset, std::uint64_t count = 32);

NewSentenceScores read_sentences(const model::Voice& voice, data::Batch sentences,
                                 const ops::ExecutionContext& context);

/// Why a voice is not fit to use, in plain words; nothing if it is.
std::vector<std::string> faults_of(const Scores& held_out, const NewSentenceScores& reading);

/// Lower is better. It ranks the voices of a run by how they say the held-out clips and the new sentences.
double cost_of(const Scores& held_out, const NewSentenceScores& reading);

}  // namespace tacodca::eval
