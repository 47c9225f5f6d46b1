#include "audio/settings.h"

#include <array>
#include <utility>

namespace tacodca::audio {
namespace {

constexpr std::array<std::pair<std::string_view, MelSettings>, 3> kPresets{{
    {"tacotron2", {}},
    {"hifigan", {.centered = false}},
    {"speecht5", {.sample_rate = 16000, .min_hz = 80, .max_hz = 7600, .log10 = true, .log_floor = 1e-10}},
}};

}  // namespace

std::optional<MelSettings> mel_preset(std::string_view name) {
  for (const auto& [preset_name, settings] : kPresets) {
    if (preset_name == name) return settings;
  }
  return std::nullopt;
}

std::vector<std::string_view> mel_preset_names() {
  std::vector<std::string_view> names;
  names.reserve(kPresets.size());
  for (const auto& preset : kPresets) names.push_back(preset.first);
  return names;
}

}  // namespace tacodca::audio
