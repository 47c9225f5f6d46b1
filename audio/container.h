#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace tacodca::audio {

/// Whether a WAV, AIFF or Ogg file stops short of its own end. libsndfile reads such files without a word.
bool container_is_cut_off(std::string_view bytes);

/// Where a WAV file's header gives its data a size of 0 though samples follow, as a program that streams or
/// was stopped leaves it. `start` is the file's first bytes.
std::optional<std::size_t> unset_data_size(std::string_view start, std::size_t file_size);

/// Whether an MP3 file records its length. If not, the length that libsndfile reports is a guess.
bool mp3_states_its_length(std::string_view bytes);

}  // namespace tacodca::audio
