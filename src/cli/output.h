#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>

#include "audio/spectrogram.h"

namespace tacodca::cli {

using Json = nlohmann::ordered_json;

/// One line, valid whatever bytes the strings hold.
std::string to_line(const Json& json);
void print_json(const Json& json);

/// Quiet for none.
void warn_of_unusable_rows(std::size_t count);

/// As vocoders take it: float32, [bands, frames].
void write_mel(const std::filesystem::path& path, const audio::Spectrogram& mel);

}  // namespace tacodca::cli
