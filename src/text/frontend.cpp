#include "text/frontend.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "io/error.h"
#include "io/parallel.h"
#include "text/alphabets.h"
#include "text/english.h"
#include "text/english/dictionary.h"
#include "text/english/pronounce.h"
#include "text/english/readers.h"
#include "text/espeak.h"
#include "text/language.h"
#include "text/lexicon.h"
#include "text/nearest.h"
#include "text/numbers.h"
#include "text/phones.h"
#include "text/shorthand.h"
#include "text/tidy.h"
#include "text/unicode.h"

namespace tacodca::text {
namespace {

/// Keeps a phone among letters apart from the letter of the same name.
constexpr char kPhonePrefix = '@';

template <class Change>
void change_writing(std::vector<Segment>& segments, const Change& change) {
  for (Segment& segment : segments) {
    if (!segment.is_phones) segment.text = change(segment.text);
  }
}

void look_up(std::vector<Segment>& segments, const Lexicon& lexicon, Lexicon::Pass pass,
             const TextSettings& settings) {
  if (lexicon.entries().empty()) return;
  std::vector<Segment> result;
  for (Segment& segment : segments) {
    if (segment.is_phones) {
      result.push_back(std::move(segment));
    } else {
      std::ranges::move(lexicon.apply(segment.text, pass, settings.uses_dictionary()),
                        std::back_inserter(result));
    }
  }
  segments = std::move(result);
}

void normalize(std::vector<Segment>& segments, const Lexicon& lexicon, const TextSettings& settings) {
  const bool by_espeak = settings.input == "espeak";
  change_writing(segments, without_footnote_marks);
  if (is_english(settings.language) || settings.uses_dictionary()) {
    const auto is_known = [&](std::u32string_view capitals) {
      const auto entry = settings.uses_dictionary() ? english::find_entry(lowercase(capitals)) : std::nullopt;
      if (entry && entry->kind != english::WordKind::kName && capitals.size() > 3) return true;
      return by_espeak || lexicon.count(capitals) > (english::is_also_a_word(capitals) ? 1 : 0);
    };
    const EnglishOptions options{kLetterA, is_known};
    change_writing(segments, [&](std::u32string_view text) { return normalize_english(text, options); });
  } else if (!by_espeak) {
    change_writing(segments, [&](std::u32string_view text) {
      return spell_numbers(expand_shorthand(text, settings.language), settings.language).text;
    });
  }
}

void write_letter_a(std::vector<Segment>& segments, std::u32string_view spelling) {
  change_writing(segments, [&](std::u32string_view text) {
    std::u32string written;
    for (const char32_t& c : text) written += c == kLetterA ? spelling : std::u32string_view(&c, 1);
    return written;
  });
}

/// Hangul's 11,172 syllables are spelled with 67 letters, which a corpus can cover.
void append_letter_tokens(std::vector<std::string>& tokens, char32_t c) {
  constexpr char32_t kFirstSyllable = 0xAC00;
  constexpr char32_t kVowels = 21;
  constexpr char32_t kFinals = 28;
  if (c < kFirstSyllable || c > 0xD7A3) {
    tokens.push_back(to_utf8(c));
    return;
  }
  const char32_t index = c - kFirstSyllable;
  tokens.push_back(to_utf8(0x1100 + index / (kVowels * kFinals)));
  tokens.push_back(to_utf8(0x1161 + index / kFinals % kVowels));
  if (index % kFinals != 0) tokens.push_back(to_utf8(0x11A7 + index % kFinals));
}

/// `segments` begins and ends with writing, which may be empty.
Cleaned as_characters(std::vector<Segment> segments) {
  if (segments.front().text.starts_with(' ')) segments.front().text.erase(0, 1);
  if (segments.back().text.ends_with(' ')) segments.back().text.pop_back();
  Cleaned cleaned;
  for (const Segment& segment : segments) {
    const std::string text = to_utf8(segment.text);
    if (!segment.is_phones) {
      cleaned.text += text;
      for (const char32_t c : segment.text) append_letter_tokens(cleaned.tokens, c);
      continue;
    }
    cleaned.text += '{' + text + '}';
    const bool is_unspaced_ipa = text.size() > segment.text.size() && text.find(' ') == std::string::npos;
    for (const std::string& phone :
         is_unspaced_ipa ? ipa_tokens(segment.text) : spaced_tokens(segment.text)) {
      cleaned.tokens.push_back(kPhonePrefix + phone);
    }
  }
  return cleaned;
}

Cleaned as_espeak_phones(std::vector<Segment> segments, const std::string& language) {
  std::u32string phones;
  for (Segment& segment : segments) {
    if (segment.is_phones) std::erase(segment.text, U' ');
    phones += segment.is_phones ? segment.text : espeak_phones(segment.text, language);
  }
  return {to_utf8(trim_spaces(phones)), ipa_tokens(trim_spaces(phones))};
}

Cleaned as_given_phones(std::u32string_view raw, const std::string& phone_split) {
  std::u32string unbraced(raw);
  for (std::size_t i = 0; i < raw.size(); ++i) {
    const std::size_t close = closing_brace(raw, i);
    if (close == std::u32string_view::npos || is_space(raw[i + 1]) || is_space(raw[close - 1])) continue;
    unbraced[i] = unbraced[close] = ' ';
  }
  const std::u32string phones(trim_spaces(tidy_spacing(unbraced)));
  PhoneSplitGuess guess;
  if (phone_split == "auto") guess.add(phones);
  const bool by_characters = phone_split == "characters" || guess.spaces_part_words();
  return {to_utf8(phones), by_characters ? ipa_tokens(phones) : spaced_tokens(phones)};
}

}  // namespace

bool Cleaned::has_speech() const {
  return std::ranges::any_of(tokens, [](const std::string& token) {
    return std::ranges::any_of(to_utf32(token), [](char32_t c) { return is_letter(c) || is_number(c); });
  });
}

Frontend::Frontend(TextSettings settings) : settings_(std::move(settings)), symbols_(settings_.symbols) {
  lexicon_ = std::make_shared<const Lexicon>(read_lexicon(settings_.lexicon, settings_.lexicon_encoding));
}

void Frontend::add_lexicon(const std::filesystem::path& file) {
  const Lexicon added(read_lexicon(file, "auto", /*setting=*/""));
  // A server leaves out what its voice cannot say, so a mistyped phone would silently spoil the word.
  const auto is_lost = [](const UnknownSymbol& symbol) { return !symbol.word.empty(); };
  for (const auto& [word, phones, is_respelling] : added.entries()) {
    if (is_respelling || symbols_.size() == 1) continue;
    Cleaned cleaned = clean('{' + phones + '}');
    const bool is_mistyped =
        settings_.uses_dictionary() && is_arpabet(to_utf32(phones)) && !is_arpabet_only(to_utf32(phones));
    if (is_mistyped || std::ranges::any_of(fit_to_voice(*this, cleaned), is_lost)) {
      throw io::InputError(
          file,
          fmt::format(R"(the voice cannot say "{0}"; correct those phones, or write "{1} -> respelling")",
                      phones, word));
    }
  }
  std::vector<LexiconEntry> entries = added.entries();
  std::ranges::copy_if(lexicon_->entries(), std::back_inserter(entries),
                       [&](const LexiconEntry& entry) { return added.count(to_utf32(entry.word)) == 0; });
  lexicon_ = std::make_shared<const Lexicon>(std::move(entries));
}

Cleaned Frontend::clean(std::string_view raw) const {
  if (settings_.input == "phones") return as_given_phones(to_utf32(raw), settings_.phone_split);

  std::vector<Segment> segments = split_inline_phones(to_utf32(raw));
  change_writing(segments, tidy);
  look_up(segments, *lexicon_, Lexicon::Pass::kBeforeNormalizing, settings_);
  if (settings_.normalize) normalize(segments, *lexicon_, settings_);
  look_up(segments, *lexicon_, Lexicon::Pass::kAfterNormalizing, settings_);

  if (settings_.input == "espeak") {
    // espeak-ng needs the capitals, to tell "US" from "us"; but it takes a lone A for the article.
    write_letter_a(segments, U"eigh");
    return as_espeak_phones(std::move(segments), settings_.language);
  }
  const std::vector<Segment> cased = settings_.uses_dictionary() ? segments : std::vector<Segment>();
  write_letter_a(segments, U"A");
  if (settings_.lowercase) {
    change_writing(segments,
                   [&](std::u32string_view text) { return lowercase_in(settings_.language, text); });
  }
  Cleaned cleaned = as_characters(std::move(segments));
  if (settings_.uses_dictionary()) english::pronounce(cased, settings_, cleaned);
  return cleaned;
}

std::vector<Cleaned> Frontend::clean_all(std::span<const std::string> raw, int threads) const {
  std::vector<Cleaned> cleaned(raw.size());
  io::parallel_for(raw.size(), threads, [&](std::size_t i) { cleaned[i] = clean(raw[i]); });
  return cleaned;
}

Cleaned Frontend::letters_of(std::string_view raw) const {
  Frontend of_letters = *this;
  of_letters.settings_.input = "characters";
  Cleaned cleaned = of_letters.clean(raw);
  if (settings_.input == "flite") return cleaned;
  for (std::string& token : cleaned.tokens) token = to_utf8(uppercase(to_utf32(token)[0]));
  return cleaned;
}

Encoded Frontend::encode(std::span<const std::string> tokens) const {
  Encoded encoded;
  encoded.ids.reserve(tokens.size());
  std::unordered_map<std::string_view, std::size_t> unknown_index;
  for (const std::string& token : tokens) {
    if (const auto id = symbols_.find(token)) {
      encoded.ids.push_back(*id);
      continue;
    }
    const auto [entry, is_new] = unknown_index.emplace(token, encoded.unknown.size());
    if (is_new) encoded.unknown.push_back({token, code_points_of(token)});
    ++encoded.unknown[entry->second].count;
  }
  return encoded;
}

std::string Frontend::espeak_warning() const {
  if (trained_espeak_version_.empty() || trained_espeak_version_ == espeak_version()) return {};
  return fmt::format(
      "the voice was trained with espeak-ng {} and this is {}, so some words may get other phones",
      trained_espeak_version_, espeak_version());
}

}  // namespace tacodca::text
