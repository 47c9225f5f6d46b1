#include "report/media.h"

#include <algorithm>
#include <charconv>

#include "io/error.h"
#include "io/file.h"
#include "io/run_layout.h"

namespace tacodca::report {

namespace fs = std::filesystem;

std::vector<std::int64_t> picture_steps(const fs::path& run, std::int64_t last_step) {
  const io::RunLayout layout{run};
  std::vector<std::int64_t> steps;
  std::error_code no_folder;
  for (const auto& entry : fs::directory_iterator(layout.alignment_picture(0).parent_path(), no_folder)) {
    const std::string name = entry.path().filename().string();
    std::int64_t step = -1;
    std::from_chars(name.data() + (name.find('-') + 1), name.data() + name.size(), step);
    if (step >= 0 && step <= last_step && entry.path() == layout.alignment_picture(step))
      steps.push_back(step);
  }
  std::ranges::sort(steps);
  if (steps.size() <= kMaxPictures) return steps;

  constexpr std::size_t kLast = kMaxPictures - 1;
  const std::size_t spare = steps.size() - kMaxPictures;
  std::vector<std::int64_t> chosen(kMaxPictures);
  for (std::size_t index = 0; index <= kLast; ++index) {
    chosen[index] = steps[index + spare * index * index / (kLast * kLast)];
  }
  return chosen;
}

Embedder::Embedder(const fs::path& run, MediaType type, std::size_t budget_bytes)
    : run_(fs::canonical(run)), type_(type), bytes_left_(budget_bytes) {}

std::string Embedder::url_of(const fs::path& file) {
  std::error_code missing;
  const fs::path real = fs::canonical(file, missing);
  const bool inside = std::mismatch(run_.begin(), run_.end(), real.begin(), real.end()).first == run_.end();
  if (missing || !inside || !fs::is_regular_file(real, missing)) return {};
  std::string bytes;
  try {
    bytes = io::read_file(real, bytes_left_);
  } catch (const io::InputError&) {
    return {};  // Too large, unreadable, or pruned a moment ago. The page does without it.
  }
  const bool png = type_ == MediaType::kPng;
  if (!bytes.starts_with(png ? "\x89PNG" : "RIFF")) return {};
  bytes_left_ -= bytes.size();
  return (png ? "data:image/png;base64," : "data:audio/wav;base64,") + to_base64(bytes);
}

std::string to_base64(std::string_view bytes) {
  constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text((bytes.size() + 2) / 3 * 4, '=');
  std::size_t written = 0;
  std::uint32_t bits = 0;
  int pending = 0;
  for (const char byte : bytes) {
    bits = bits << 8 | static_cast<unsigned char>(byte);
    for (pending += 8; pending >= 6; pending -= 6) text[written++] = kDigits[bits >> (pending - 6) & 63];
  }
  if (pending > 0) text[written] = kDigits[bits << (6 - pending) & 63];
  return text;
}

}  // namespace tacodca::report
