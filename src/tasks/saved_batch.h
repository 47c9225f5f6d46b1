#pragma once

// The batch in the checkpoint of a failed step.

#include "data/batch.h"
#include "ops/state_dict.h"

namespace tacodca::tasks {

void write_examples(data::Batch batch, ops::StateDict& file);
/// Throws io::InputError for a file that holds no batch.
std::vector<data::Example> read_examples(const ops::StateDict& file);

}  // namespace tacodca::tasks
