#pragma once

#include <cstddef>
#include <vector>

#include "config/recipe.h"
#include "corpus/problem.h"
#include "data/dataset.h"

namespace tacodca::corpus {

/// How many clips to hold out: about 5%, from 1 to 128, and none if there is only one.
std::size_t default_held_out(std::size_t clips);

/// Fills dataset.train and dataset.held_out. The ids with the lowest hashes are held out, so adding or
/// removing clips leaves most of the choice alone. Throws io::InputError if nothing would be left to train
/// on.
void split_utterances(std::vector<data::Utterance> utterances, const config::Recipe& recipe,
                      data::Dataset& dataset, std::vector<Problem>& problems);

}  // namespace tacodca::corpus
