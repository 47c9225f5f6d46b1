#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tacodca::corpus {

/// What is said in one cue of a subtitle file.
struct Caption {
  std::string text;          ///< The words, on one line. Empty for music and other sounds.
  std::string speaker;       ///< The speaker last named, in this cue or an earlier one.
  bool new_speaker = false;  ///< A dash or ">>" says that somebody else begins.
  bool several_speakers = false;
};

/// The line without tags, and with entities such as &amp; resolved. A voice tag, <v Anna>, stays.
std::string without_markup(std::string_view line);

/// `cues` has the lines of each cue, without markup. Takes out speakers' names, sound descriptions and song
/// lyrics.
std::vector<Caption> read_captions(std::span<const std::vector<std::string>> cues);

}  // namespace tacodca::corpus
