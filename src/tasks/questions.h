#pragma once

#include "data/batch.h"
#include "text/symbols.h"

namespace tacodca::tasks {

/// Turns a statement into a yes-or-no question: its full stop becomes a question mark, and its pitch rises at
/// the end. Most corpora have no such question, and the voice would forget how to ask one. An example with
/// another ending, or with no pitch, is left as it is.
void turn_into_question(data::Example& example, const text::SymbolTable& symbols, double frames_per_second);

}  // namespace tacodca::tasks
