#pragma once

// What a run shows of its acoustic model at each validation.

#include "eval/fitness.h"
#include "models/voice.h"
#include "train/validation.h"

namespace tacodca::tasks {

/// Speech synthesised without teacher forcing, to listen to.
struct Sample {
  std::string text;
  audio::Spectrogram mel;
};

/// The verdict, the cost and the scores, for people and for the log.
train::Validation judge_validation(const model::Voice& voice, const data::Dataset& dataset,
                                   const eval::Evaluation& evaluation, const eval::NewSentenceScores& reading,
                                   bool has_aligned);

/// train.test_sentences, or without any a middling held-out clip. With `warn`, symbols left out are named on
/// stderr.
std::vector<Sample> speak_samples(const model::Voice& voice, const eval::Evaluation& evaluation,
                                  const ops::ExecutionContext& context, bool warn);

/// Adds pictures of the alignments, the samples, and the worst clips beside their recordings.
void add_media(train::Validation& validation, const model::Voice& voice, const data::Dataset& dataset,
               const eval::Evaluation& evaluation, const std::vector<Sample>& samples);

}  // namespace tacodca::tasks
