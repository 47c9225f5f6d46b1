#pragma once

#include <vector>

#include "text/frontend.h"

namespace tacodca::text {

/// Gives each token that the voice lacks the nearest that it has: a letter without its accent, a like phone,
/// or another pause. Signs with nothing like them are left out. So are such letters and digits, and `word`
/// then names the word. Returns what the voice lacked, in order of first appearance.
std::vector<UnknownSymbol> fit_to_voice(const Frontend& frontend, Cleaned& cleaned);

/// The same for the dictionary's phones alone, if the frontend has its symbols. A newer dictionary may give a
/// phone that a stored run never met, and the run must not lose the clip.
void fit_phones_to_voice(const Frontend& frontend, Cleaned& cleaned);

}  // namespace tacodca::text
