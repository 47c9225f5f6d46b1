#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace tacodca::corpus {

/// Whether a text begins as a web page or as subtitles do. Its first hundred bytes are enough to tell.
bool begins_as_page_or_subtitles(std::string_view text);

/// The words of a web page, with a blank line between paragraphs, or of subtitles, with a line for each cue.
/// Either is known by its start or by the file's extension; any other text gives nothing. Throws
/// io::InputError.
std::optional<std::string> running_text(std::string_view text, const std::filesystem::path& file);

}  // namespace tacodca::corpus
