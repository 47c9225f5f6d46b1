#pragma once

#include <string_view>
#include <vector>

namespace tacodca::text {

/// Whether the dot shortens a word before its number, as in the Spanish "pág. 4" or the German "Nr. 4".
bool is_dot_before_number(std::u32string_view text, std::size_t dot);

/// One past the last character of each sentence of a paragraph whose spaces come singly. These are ICU's
/// breaks, less those at a dot that belongs to a word: `in_form` marks the English ones.
std::vector<std::size_t> sentence_ends(std::u32string_view text, const std::vector<bool>& in_form,
                                       std::string_view language);

}  // namespace tacodca::text
