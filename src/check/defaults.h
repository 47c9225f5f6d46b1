#pragma once

// Every default that depends on the corpus or on the model that a run starts from. `init`, `check`, `train`
// and Python all come here, so a key that a recipe leaves out gets what `init` would write.

#include "check/plan.h"

namespace tacodca::corpus {

/// Below this, a corpus is too small for the full-size model, and `init` has it fine-tune builtin:en.
inline constexpr double kSmallCorpusSeconds = 2 * 3600;

/// The first mel or model setting that makes the weights of builtin:en useless to a plan, as "key = value".
std::optional<std::string> clash_with_base_voice(const Plan& plan);

/// Takes the mel and model settings from the model of train.from, if any. If that is builtin:en and cannot
/// have the named settings, train.from is cleared, with a note.
void inherit_from_source(Plan& plan);

/// Chooses every other key that is open. train.from is never implied.
void choose_defaults(Plan& plan, const Survey& survey);

void choose_reference_times(Plan& plan, std::span<const Row> rows, const text::Frontend& frontend);

}  // namespace tacodca::corpus
