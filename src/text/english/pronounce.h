#pragma once

#include <vector>

#include "text/frontend.h"
#include "text/phones.h"

namespace tacodca::text::english {

/// Sets the tokens and words of `cleaned` from the output of `normalize_english`: IPA for the input
/// "english", British where the language says so, and American ARPAbet for "flite". Given phones may be in
/// either alphabet. Spaces and punctuation are tokens too, and so are the letters of other scripts. Any
/// thread may call it.
void pronounce(const std::vector<Segment>& segments, const TextSettings& settings, Cleaned& cleaned);

}  // namespace tacodca::text::english
