#pragma once

#include <memory>

#include "attention/mechanism.h"
#include "config/recipe.h"
#include "ops/parameters.h"

namespace tacodca::model {

/// The mechanism that model.attention names, with new weights whose names begin with `name`.
std::shared_ptr<const attention::Mechanism> make_attention(ops::Parameters& parameters,
                                                           const std::string& name,
                                                           const config::ModelSettings& settings,
                                                           int query_dim, int memory_dim);

}  // namespace tacodca::model
