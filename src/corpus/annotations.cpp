#include "corpus/annotations.h"

#include <algorithm>
#include <array>
#include <string>

#include "corpus/string_tools.h"

namespace tacodca::corpus {
namespace {

constexpr std::size_t kMaxAnnotationBytes = 120;

/// Each may take an ending.
constexpr auto kSoundWords = std::to_array<std::string_view>(
    {"applause",  "background", "beep",           "breath", "cheer",    "chuckl", "clap",  "clear",
     "click",     "cough",      "crosstalk",      "exhal",  "gasp",     "giggl",  "groan", "grunt",
     "inaudible", "indistinct", "inhal",          "laugh",  "lipsmack", "music",  "nois",  "paus",
     "sigh",      "sil",        "silence",        "smack",  "sneez",    "sniff",  "sob",   "spn",
     "static",    "throat",     "unintelligible", "unk",    "whisper",  "yawn"});

bool is_sound_word(std::string_view word) {
  return std::ranges::any_of(kSoundWords, [&](std::string_view stem) {
    if (!word.starts_with(stem)) return false;
    const std::string_view ending = word.substr(stem.size());
    return std::ranges::count(std::array{"", "e", "s", "es", "ing", "ping", "bing", "ter"}, ending) > 0;
  });
}

/// A word for a sound, with at most one other beside it, as in "door clicks" or "vocalized-noise".
bool is_sound_description(std::string_view content, char opening) {
  std::string words = folded(content);
  std::ranges::replace_if(words, [](char c) { return c == '_' || c == '-' || c == '/'; }, ' ');
  int sounds = 0;
  int others = 0;
  for (std::string_view rest = words; !rest.empty();) ++(is_sound_word(take_word(rest)) ? sounds : others);
  if (opening == '<')
    return sounds + others <= 3 && std::ranges::any_of(text::to_utf32(words), text::is_letter);
  // Prose puts ordinary words in parentheses and asterisks too.
  if (opening != '[') return sounds > 0 && others == 0 && words != "clear";
  return sounds > 0 && others <= 2;
}

}  // namespace

std::optional<Annotation> find_annotation(std::string_view text, std::size_t from) {
  constexpr std::string_view kOpening = "[<(*";
  constexpr std::string_view kClosing = "]>)*";
  for (; (from = text.find_first_of(kOpening, from)) != std::string_view::npos; ++from) {
    const char opening = text[from];
    const std::string_view rest = text.substr(from, kMaxAnnotationBytes);
    const std::size_t end = rest.find(kClosing[kOpening.find(opening)], 1);
    if (end == std::string_view::npos || end == 1) continue;
    const bool is_arithmetic = rest[1] == ' ' || text::is_digit(rest[1]);
    if ((opening == '<' || opening == '*') && is_arithmetic) continue;
    return Annotation{from, rest.substr(0, end + 1), is_sound_description(rest.substr(1, end - 1), opening)};
  }
  return std::nullopt;
}

}  // namespace tacodca::corpus
