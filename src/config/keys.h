#pragma once

#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "config/recipe.h"
#include "config/value.h"

namespace tacodca::config {

inline constexpr int kMaxR = 32;
inline constexpr int kMaxBatchSize = 65536;

/// What a key accepts, beyond its type.
struct Rule {
  double least = 0;
  double most = 0;
  bool above_least = false;  ///< `least` itself is refused.
  bool below_most = false;
  std::vector<std::string_view> choices;  ///< The values that a string may have; empty allows any.
  bool must_exist = false;                ///< A path must name something that exists.
  bool list_only = false;                 ///< Otherwise a lone string is a list of one.
};

/// A key of the recipe, bound to its field.
struct Key {
  std::string_view name;
  std::variant<bool*, int*, std::int64_t*, double*, std::string*, std::filesystem::path*,
               std::vector<std::string>*, std::vector<std::filesystem::path>*, std::vector<Stage>*>
      field;
  Rule rule;

  Value get() const;
  /// Converts, checks and writes the field, or throws io::InputError.
  void set(const Assignment& assignment) const;
};

/// Every key. This table drives reading, checking, suggesting and storing.
std::vector<Key> keys_of(Recipe& recipe);

/// Whether a key says which clips are read, or how they are cleaned up. A trained model can take others.
inline bool describes_the_corpus(std::string_view key) {
  return key.starts_with("data.") || key.starts_with("audio.trim") || key == "audio.loudness_lufs" ||
         key == "audio.high_pass_hz" || key == "audio.denoise" || key == "audio.piece_seconds";
}

/// Whether a key says who speaks. Such a key changes no weight but the speakers' own.
inline bool chooses_speakers(std::string_view key) {
  return key.starts_with("model.") && key.find("_speaker") != std::string_view::npos;
}

}  // namespace tacodca::config
