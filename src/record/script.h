#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

#include "text/frontend.h"

namespace tacodca::record {

inline constexpr std::size_t kMaxScriptBytes = std::size_t{2} << 20;
inline constexpr std::size_t kMaxScriptSentences = 2000;

/// Our own English sentences.
std::vector<std::string> builtin_script();

/// The distinct sentences of a list, of prose, or of Markdown, a web page or subtitles. Throws
/// io::InputError.
std::vector<std::string> read_script(const std::filesystem::path& file, const std::string& encoding);

/// Reads these sentences as training will: as phones, or as letters where the language has none.
text::Frontend frontend_for(const std::vector<std::string>& sentences, const text::TextSettings& given);

/// At most kMaxScriptSentences of them. Each next one has the most pairs of neighbouring phones that those
/// before it lack. Once every pair has been heard, the count begins again.
std::vector<std::string> order_by_coverage(const std::vector<std::string>& sentences,
                                           const text::Frontend& frontend);

}  // namespace tacodca::record
