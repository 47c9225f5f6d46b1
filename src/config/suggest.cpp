#include "config/suggest.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

namespace tacodca::config {
namespace {

/// What other trainers call our keys.
constexpr std::pair<std::string_view, std::string_view> kOtherNames[] = {
    {"batch_size", "train.gradual"},
    {"r", "train.gradual"},
    {"reduction_factor", "train.gradual"},
    {"gradual_training", "train.gradual"},
    {"lr", "train.learning_rate"},
    {"epochs", "train.steps"},
    {"max_steps", "train.steps"},
    {"amp", "train.precision"},
    {"mixed_precision", "train.precision"},
    {"fp16_run", "train.precision"},
    {"grad_clip", "train.clip_norm"},
    {"sampling_rate", "audio.sample_rate"},
    {"n_fft", "audio.fft_size"},
    {"hop_length", "audio.hop_size"},
    {"win_length", "audio.window_size"},
    {"n_mels", "audio.bands"},
    {"num_mels", "audio.bands"},
    {"n_mel_channels", "audio.bands"},
    {"fmin", "audio.min_hz"},
    {"mel_fmin", "audio.min_hz"},
    {"fmax", "audio.max_hz"},
    {"mel_fmax", "audio.max_hz"},
    {"use_phonemes", "text.input"},
};

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

std::string_view last_part(std::string_view name) { return name.substr(name.rfind('.') + 1); }

std::string_view nearest_key(std::string_view name, std::span<const Key> keys) {
  const std::string_view field = last_part(name);
  for (const auto& [theirs, ours] : kOtherNames) {
    if (field == theirs) return ours;
  }
  // The field decides, so that a key in the wrong section is found; the section settles ties.
  std::string_view nearest;
  std::pair<std::size_t, std::size_t> least{std::max<std::size_t>(2, field.size() / 3) + 1, 0};
  for (const Key& key : keys) {
    const bool abbreviated = field.size() >= 4 && last_part(key.name).starts_with(field);
    const std::size_t edits = edit_distance(field, last_part(key.name));
    const std::pair distance{abbreviated ? std::min<std::size_t>(edits, 2) : edits,
                             edit_distance(name, key.name)};
    if (distance < least) {
      least = distance;
      nearest = key.name;
    }
  }
  return nearest;
}

}  // namespace

std::string unknown_key_message(std::string_view name, std::span<const Key> keys) {
  const std::string shown = excerpt(name);
  const std::string_view nearest = nearest_key(shown, keys);
  if (nearest.empty()) return fmt::format("unknown key \"{}\"; docs/recipe.md lists the keys", shown);
  return fmt::format(R"(unknown key "{}"; did you mean "{}"?)", shown, nearest);
}

}  // namespace tacodca::config
