#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tacodca::corpus {

inline constexpr int kMaxFolderDepth = 8;

/// Whether a name ends as a recording's does, in any letter case. A video counts, for its sound track.
bool has_audio_extension(std::string_view name);
std::string_view without_audio_extension(std::string_view name);

bool is_video(std::string_view name);

/// Where one recording comes in several formats, the lowest rank is taken: WAV, then other sound files, then
/// videos.
int audio_rank(std::string_view name);

/// A recording's length by its header, or else by decoding it; 0 if it cannot be read.
double stated_seconds(const std::filesystem::path& audio);

/// Whether a file is about the corpus and no part of it, as README.txt and LICENSE are.
bool is_note(const std::filesystem::path& file);

/// These never throw: what cannot be looked at is not there.
bool is_file(const std::filesystem::path& path);
bool is_folder(const std::filesystem::path& path);

/// What a folder holds, sorted, without hidden entries and what archivers leave behind.
std::vector<std::filesystem::path> entries_of(const std::filesystem::path& folder);

/// The entry with this name in any letter case.
std::optional<std::filesystem::path> find_entry(const std::filesystem::path& folder, std::string_view name);

/// Every file down to kMaxFolderDepth, relative to `folder` and sorted. Links are followed, each folder once.
std::vector<std::string> files_below(const std::filesystem::path& folder);

}  // namespace tacodca::corpus
