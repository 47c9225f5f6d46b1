#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>

#include "audio/spectrogram.h"

namespace tacodca::cli {

using Json = nlohmann::ordered_json;

/// One line on stdout, valid whatever bytes the strings hold.
void print_json(const Json& json);

/// As vocoders take it: float32, [bands, frames].
void write_mel(const std::filesystem::path& path, const audio::Spectrogram& mel);

}  // namespace tacodca::cli
