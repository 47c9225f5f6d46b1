#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include "corpus/manifest.h"

namespace tacodca::corpus {

// Files that say when each line of one recording is spoken. The parsers take UTF-8 text with '\n' line ends
// and never touch the disk. Any bytes give a Manifest or an io::InputError.

/// Reads subtitles, a TextGrid or labels, with the rows in the order of time; nothing for any other text.
std::optional<Manifest> parse_timed_text(std::string_view text, const std::filesystem::path& file,
                                         const std::filesystem::path& recording);

// These leave the rows as the file has them, with no audio.

/// SRT and WebVTT.
std::optional<Manifest> parse_subtitles(std::string_view text, const std::filesystem::path& file);

/// What the cues say, a line for each, without the speakers' names; nothing if the text is not subtitles.
std::optional<std::string> subtitle_words(std::string_view text, const std::filesystem::path& file);

/// Praat's text formats, long and short.
std::optional<Manifest> parse_textgrid(std::string_view text, const std::filesystem::path& file);

/// Audacity's label tracks, and other tables of start, end and text, such as Whisper's.
std::optional<Manifest> parse_labels(std::string_view text, const std::filesystem::path& file);

}  // namespace tacodca::corpus
