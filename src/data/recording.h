#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <stdexcept>
#include <string>

#include "audio/wave.h"

namespace tacodca::data {

/// Why a clip cannot be used.
class ClipFault : public std::invalid_argument {
 public:
  ClipFault(const char* fault_kind, const std::string& message)
      : std::invalid_argument(message), kind(fault_kind) {}
  const char* kind;
};

/// One audio file: hashed at once, and decoded when its sound is first asked for.
class Recording {
 public:
  explicit Recording(const std::filesystem::path& path);

  std::uint64_t hash() const { return hash_; }

  /// These throw ClipFault.
  const audio::Wave& wave() { return decoded().wave; }
  double full_scale() { return decoded().full_scale; }
  /// A stretch of the sound. An end of 0 means the end of the file.
  audio::Wave cut(double start_seconds, double end_seconds);

 private:
  const audio::DecodedAudio& decoded();

  std::string bytes_;
  std::uint64_t hash_ = 0;
  std::optional<audio::DecodedAudio> decoded_;
  std::optional<ClipFault> fault_;
};

}  // namespace tacodca::data
