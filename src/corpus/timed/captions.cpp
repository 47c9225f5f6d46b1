#include "corpus/timed/captions.h"

#include <algorithm>
#include <array>
#include <map>
#include <optional>

#include "corpus/annotations.h"
#include "corpus/string_tools.h"
#include "text/documents/html.h"

namespace tacodca::corpus {
namespace {

constexpr std::size_t kMaxTagBytes = 200;
constexpr std::size_t kMaxNameBytes = 40;

bool is_in_capitals(std::string_view words) {
  const std::u32string letters = text::to_utf32(words);
  return std::ranges::count_if(letters, text::is_upper) > 1 && std::ranges::none_of(letters, text::is_lower);
}

bool take_prefix(std::string_view& line, std::initializer_list<std::string_view> prefixes) {
  const auto found =
      std::ranges::find_if(prefixes, [&](std::string_view mark) { return line.starts_with(mark); });
  if (found != prefixes.end()) line = trim(line.substr(found->size()));
  return found != prefixes.end();
}

bool take_turn_mark(std::string_view& line) {
  const bool is_minus = line.size() > 1 && line[0] == '-' && text::is_digit(line[1]);
  return !is_minus && take_prefix(line, {">>>", ">>", "--", "-", "–", "—"});
}

/// "Anna Lee" of "Anna Lee: Hello", or "[SPEAKER_00]"; empty if the line does not begin with anything like
/// it.
std::string_view possible_name(std::string_view line) {
  constexpr std::array<std::string_view, 8> kHeadings = {"book", "chapter", "lesson", "note",
                                                         "part", "section", "step",   "warning"};
  const std::size_t colon = line.substr(0, kMaxNameBytes).find(':');
  if (colon == std::string_view::npos || (colon + 1 < line.size() && line[colon + 1] != ' ')) return {};
  const std::string_view name = line.substr(0, colon);
  if (name.starts_with('[') && name.ends_with(']')) return name;
  std::string_view rest = name.substr(0, name.find('('));  // "ANNA (ON THE PHONE)"
  for (int count = 0; !rest.empty(); ++count) {
    const std::string_view word = take_word(rest);
    const char32_t first = text::at(text::to_utf32(word), 0);
    const bool fits = text::is_upper(first) || (count > 0 && (text::is_digit(first) || first == '#'));
    if (!fits || count == 3 || word.ends_with(',') || std::ranges::count(kHeadings, folded(word)) > 0)
      return {};
  }
  return name;
}

/// Tells "Anna: Hello" from "Remember: go left" by capitals, or by how often the file has it.
class SpeakerNames {
 public:
  explicit SpeakerNames(std::span<const std::vector<std::string>> cues) {
    for (const std::vector<std::string>& lines : cues) {
      for (std::string_view line : lines) {
        take_turn_mark(line);
        const std::string_view name = possible_name(line);
        // Whoever names speakers names the first.
        if (!name.empty()) uses_[name] += &lines == cues.data() ? 2 : 1;
      }
    }
    has_names_ = std::ranges::any_of(uses_, [](const auto& entry) { return entry.second > 1; });
  }

  /// Removes a name from the start of the line, and returns it.
  std::string_view take(std::string_view& line) const {
    if (line.starts_with("<v") && line.find('>') != std::string_view::npos) {
      std::string_view name = line.substr(0, line.find('>'));
      line = trim(line.substr(name.size() + 1));
      take_word(name);
      return name;
    }
    std::string_view name = possible_name(line);
    if (name.empty() || !(has_names_ || is_in_capitals(name) || name.starts_with('['))) return {};
    line = trim(line.substr(name.size() + 1));
    if (name.starts_with('[')) return name.substr(1, name.size() - 2);
    return trim(name.substr(0, name.find('(')));
  }

 private:
  std::map<std::string_view, int> uses_;
  bool has_names_ = false;
};

std::string without_descriptions(std::string said) {
  // Lyrics stand between notes, or after one.
  for (const std::string_view note : {"♪", "♫"}) {
    const std::size_t first = said.find(note);
    const std::size_t last = said.rfind(note);
    if (first != std::string::npos)
      said.erase(first, first == last ? std::string::npos : last + note.size() - first);
  }
  for (std::size_t from = 0; const auto found = find_annotation(said, from);) {
    const bool is_description = found->names_a_sound || found->text[0] == '[' ||
                                is_in_capitals(found->text) || found->text == trim(said);
    from = found->position + (is_description ? 0 : 1);
    if (is_description) said.erase(from, found->text.size());
  }
  std::string spaced;
  for (std::string_view rest = trim(said); !rest.empty();) (spaced += take_word(rest)) += ' ';
  const bool has_words = std::ranges::any_of(text::to_utf32(spaced), text::is_word_character);
  return has_words ? std::string(trim(spaced)) : "";
}

}  // namespace

std::string without_markup(std::string_view line) {
  std::string plain;
  while (!line.empty()) {
    const char closing = line[0] == '<' ? '>' : line.starts_with("{\\") ? '}' : line[0] == '&' ? ';' : '\0';
    std::size_t end = closing != '\0' ? line.substr(0, kMaxTagBytes).find(closing) : std::string_view::npos;
    std::optional<std::string> replacement;
    if (end != std::string_view::npos && line[1] != ' ' && !line.starts_with("<v ") &&
        !line.starts_with("<v.")) {
      replacement = closing == ';'            ? text::resolve_entity(line.substr(0, end + 1))
                    : line.starts_with("<br") ? " "
                                              : "";
      if (replacement == line.substr(0, end + 1)) replacement.reset();
      // A ruby annotation repeats the words under it. </ruby> closes it too.
      if ((line.starts_with("<rt") || line.starts_with("<rp")) &&
          (line[3] == '>' || line[3] == '.' || line[3] == ' '))
        end = std::min(line.find("</r"), line.size()) - 1;
    }
    if (line.starts_with("\\N") || line.starts_with("\\h")) {
      plain += ' ';
      line.remove_prefix(2);
    } else {
      plain += replacement.value_or(std::string(1, line[0]));
      line.remove_prefix(replacement ? end + 1 : 1);
    }
  }
  return std::string(trim(plain));
}

std::vector<Caption> read_captions(std::span<const std::vector<std::string>> cues) {
  const SpeakerNames names(cues);
  std::vector<Caption> captions;
  std::string speaker;
  for (const std::vector<std::string>& lines : cues) {
    std::vector<Caption> turns(1, {.speaker = speaker});
    for (std::string_view line : lines) {
      const bool is_marked = take_turn_mark(line);
      const std::string_view name = names.take(line);
      const bool is_other = !name.empty() && name != speaker;
      if (is_other) speaker = name;
      if (is_marked || is_other) turns.push_back({.speaker = speaker, .new_speaker = is_marked});
      std::string& said = turns.back().text;
      const bool is_wrapped_word = !said.empty() && text::is_unspaced(text::at(text::to_utf32(line), 0));
      (said += is_wrapped_word ? "" : " ") += line;
    }
    for (Caption& turn : turns) turn.text = without_descriptions(std::move(turn.text));
    std::erase_if(turns, [](const Caption& turn) { return turn.text.empty(); });
    Caption& caption = captions.emplace_back(turns.empty() ? Caption{.speaker = speaker} : turns[0]);
    for (std::size_t index = 1; index < turns.size(); ++index) caption.text += ' ' + turns[index].text;
    caption.several_speakers = turns.size() > 1 || caption.text.find(">>") != std::string::npos ||
                               caption.text.find("<v ") != std::string::npos;
  }
  return captions;
}

}  // namespace tacodca::corpus
