#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "config/recipe.h"
#include "corpus/manifest.h"

namespace tacodca::corpus {

/// The recording that subtitles or labels belong to: talk.wav for talk.srt, talk.en.vtt or talk.wav.srt, or
/// else the only one in the folder. Empty if there is none.
std::filesystem::path recording_for(const std::filesystem::path& timed_file,
                                    const config::DataSettings& settings);

/// The first of `files` that is timed text, in the order TextGrid, labels, SRT, WebVTT, TSV.
/// Throws io::InputError if two of one format, such as two languages, leave a choice.
std::optional<Manifest> read_timed_files(std::vector<std::filesystem::path> files,
                                         const std::filesystem::path& recording, std::string_view encoding);

/// Whether a file with this name could be timed text.
bool may_be_timed(const std::filesystem::path& file);

/// "talk.en.vtt" may belong to a recording called "talk.en" or "talk".
std::vector<std::string> possible_stems(const std::string& timed_file);

}  // namespace tacodca::corpus
