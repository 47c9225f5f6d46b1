#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace tacodca::audio {

/// Whether a WAV, AIFF or Ogg file stops short of its own end. libsndfile reads such files without a word.
bool container_is_cut_off(std::string_view bytes);

/// The offset of a WAV header's data size, if samples go on past that size. A program that streams, or was
/// stopped, leaves such a header.
std::optional<std::size_t> unset_data_size(std::string_view bytes);

/// Whether the file begins with an MP3 frame, after any ID3 tag.
bool is_mp3(std::string_view bytes);

/// Whether an MP3 file has a Xing header that counts all of its frames.
bool mp3_states_its_length(std::string_view bytes);

/// Removes from `bytes` the first of the files that were joined end to end, and returns it. That is usually
/// all of them. Decoders stop at such a seam without a word.
std::string_view take_recording(std::string_view& bytes);

}  // namespace tacodca::audio
