#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "text/frontend.h"

namespace tacodca::tasks {

/// Whether a voice takes written English, and not another language or phones.
bool reads_english(const text::TextSettings& text);

/// English words in a random order, with the rhythm and punctuation of sentences but no meaning. They hold
/// far more pairs of sounds than natural text of the same length.
std::vector<std::string> rehearsal_sentences(std::size_t count, std::uint64_t key);

}  // namespace tacodca::tasks
