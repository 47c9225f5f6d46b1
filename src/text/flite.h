#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "text/phones.h"

namespace tacodca::text {

/// American English as ARPAbet, from flite's CMU lexicon and, for other words, its letter-to-sound rules.
/// Vowels carry a stress of 0 or 1. Spaces and punctuation are tokens too, and so are the letters of other
/// scripts. `segments` holds the output of `normalize_english`. Any thread may call it.
std::vector<std::string> flite_tokens(const std::vector<Segment>& segments);

/// Whether these are all ARPAbet phones, in either case.
bool is_arpabet_only(std::u32string_view phones);

/// A checksum of the lexicon, which is the same in flite 2.2 and 2.3.
std::string flite_lexicon_checksum();

}  // namespace tacodca::text
