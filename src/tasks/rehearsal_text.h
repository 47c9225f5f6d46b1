#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace tacodca::tasks {

/// English words in a random order, with the rhythm and punctuation of sentences but no meaning. They hold
/// far more pairs of sounds than natural text of the same length.
std::vector<std::string> rehearsal_sentences(std::size_t count, std::uint64_t key);

}  // namespace tacodca::tasks
