#pragma once

#include <string_view>

namespace tacodca::audio {

/// Whether a WAV, AIFF or Ogg file stops short of its own end. libsndfile reads such files without a word.
bool container_is_cut_off(std::string_view bytes);

/// Whether an MP3 file records its length. If not, the length that libsndfile reports is a guess.
bool mp3_states_its_length(std::string_view bytes);

}  // namespace tacodca::audio
