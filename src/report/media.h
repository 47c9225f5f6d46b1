#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace tacodca::report {

inline constexpr std::size_t kMaxPictures = 36;

/// The steps, in order, of at most kMaxPictures of a run's alignment pictures, with the first and the last.
/// They lie closer together early on, when attention changes most. Pictures from after `last_step` are left
/// out: they were drawn by weights that a resume or a rollback has discarded.
std::vector<std::int64_t> picture_steps(const std::filesystem::path& run, std::int64_t last_step);

enum class MediaType { kPng, kWav };

/// Turns a run's files into data: URLs, up to a total size.
class Embedder {
 public:
  Embedder(const std::filesystem::path& run, MediaType type, std::size_t budget_bytes);

  /// Empty if the file is missing, of another type, over what is left of the budget, or outside the run.
  /// Reports get shared, so a run folder from elsewhere must not pull this machine's files into one.
  std::string url_of(const std::filesystem::path& file);

 private:
  std::filesystem::path run_;
  MediaType type_;
  std::size_t bytes_left_;
};

std::string to_base64(std::string_view bytes);

}  // namespace tacodca::report
