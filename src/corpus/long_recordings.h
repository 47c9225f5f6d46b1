#pragma once

#include <filesystem>
#include <string>

namespace tacodca::corpus {

/// How to make a corpus of a folder whose recordings last on average over twice `max_seconds`, with the
/// command that does it. Empty for any other folder.
std::string advice_on_long_recordings(const std::filesystem::path& folder, double max_seconds);

/// How whisper.cpp makes subtitles for a recording, or for those below a folder, as a clause that follows
/// another remedy. Empty if there are none.
std::string advice_on_transcribing(const std::filesystem::path& path);

}  // namespace tacodca::corpus
