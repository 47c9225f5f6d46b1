#pragma once

#include <span>
#include <vector>

#include "attention/metrics.h"
#include "data/batch.h"
#include "data/dataset.h"

namespace tacodca::model {
struct Voice;
}

namespace tacodca::ops {
struct ExecutionContext;
}

namespace tacodca::eval {

/// A clip under teacher forcing.
struct TeacherForced {
  attention::Alignment alignment;
  int r = 1;
  audio::Spectrogram mel;  ///< The prediction, which is as long as the clip's own mel.
  double loss = 0;
  double loss_with_other_words = 0;

  double text_gain() const { return loss_with_other_words / loss - 1; }
};

using Clips = std::span<const data::Utterance>;

/// Cuts the list into runs of a few clips, so that their mels need not all be in memory.
std::vector<Clips> in_batches(Clips clips);
/// Each clip always gets the same dropout seed.
std::vector<data::Example> load_examples(const data::Dataset& dataset, Clips clips);

/// `other_words` is running text, which is read in place of each clip's own to see how much the text matters.
/// Without any, that is not measured.
std::vector<TeacherForced> teacher_force(const model::Voice& voice, data::Batch batch,
                                         std::span<const std::int32_t> other_words,
                                         const ops::ExecutionContext& context);

/// Some thousands of tokens from the training clips, without their first and last.
std::vector<std::int32_t> running_text(const data::Dataset& dataset);

}  // namespace tacodca::eval
