#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "corpus/problem.h"
#include "data/dataset.h"

namespace tacodca::corpus {

/// When a token is spoken, in seconds of the trimmed clip. Negative where trimming cut into it.
struct TokenTime {
  double start = 0;
  double end = 0;
};

/// The times in `folder`/ID.lab, one for each of utterance.tokens.
/// Nothing when `folder` is empty, or the file is missing or does not fit the transcript. `problems`, if
/// given, then gets a warning that says what is wrong with the file.
std::optional<std::vector<TokenTime>> reference_times(const std::filesystem::path& folder,
                                                      const data::Utterance& utterance,
                                                      std::vector<Problem>* problems = nullptr);

}  // namespace tacodca::corpus
