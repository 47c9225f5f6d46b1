#include "text/espeak.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <clocale>
#include <cstdlib>
#include <mutex>
#include <vector>

#include "io/error.h"
#include "text/language.h"
#include "text/sentence_ends.h"
#include "text/tidy.h"
#include "text/unicode.h"

namespace tacodca::text {
namespace {

/// The layout of espeak_VOICE.
struct VoiceQuery {
  const char* name;
  const char* languages;
  const char* identifier;
  unsigned char gender, age, variant, internal;
  int score;
  void* spare;
};

/// The library has one global state, so there is one of these, and it is never closed.
class Library {
 public:
  static Library& instance() {
    static Library library;
    return library;
  }

  std::string version() const { return info_(nullptr); }

  /// The flags that would make espeak-ng read SSML or [[phonemes]] are never set.
  std::string phones(const std::string& words, const std::string& language) {
    constexpr int kUtf8 = 1;
    constexpr int kIpa = 2;
    const std::scoped_lock lock(mutex_);
    select(language);
    std::string phones;
    for (const void* rest = words.c_str(); rest != nullptr;) {
      const char* clause = text_to_phonemes_(&rest, kUtf8, kIpa);
      if (clause == nullptr) break;
      phones += clause;
      phones += ' ';
    }
    return phones;
  }

 private:
  Library() {
    const char* chosen = std::getenv("TACODCA_ESPEAK_LIBRARY");
    handle_ = dlopen(chosen != nullptr ? chosen : "libespeak-ng.so.1", RTLD_NOW | RTLD_LOCAL);
    if (handle_ == nullptr) refuse(dlerror());
    int (*initialize)(int, int, const char*, int) = nullptr;
    bind(initialize, "espeak_Initialize");
    bind(info_, "espeak_Info");
    bind(set_voice_by_properties_, "espeak_SetVoiceByProperties");
    bind(text_to_phonemes_, "espeak_TextToPhonemes");

    constexpr int kNoPlayback = 2;
    constexpr int kDoNotExit = 0x8000;
    const std::string locale = std::setlocale(LC_CTYPE, nullptr);  // Which espeak-ng changes.
    const int sample_rate = initialize(kNoPlayback, 0, nullptr, kDoNotExit);
    std::setlocale(LC_CTYPE, locale.c_str());
    if (sample_rate <= 0) refuse("its data folder was not found; ESPEAK_DATA_PATH can name it");
  }

  [[noreturn]] static void refuse(std::string_view reason) {
    throw io::InputError(
        fmt::format("text.input = \"espeak\" needs espeak-ng, which could not be loaded ({}); install it "
                    "(apt install espeak-ng), or set TACODCA_ESPEAK_LIBRARY to its libespeak-ng.so.1",
                    reason));
  }

  template <class Function>
  void bind(Function*& function, const char* name) {
    function = reinterpret_cast<Function*>(dlsym(handle_, name));
    if (function == nullptr) refuse(fmt::format("the library lacks {}", name));
  }

  void select(const std::string& language) {
    if (!language_.empty() && language == language_) return;
    language_.clear();
    std::string tag = lowercase(language);
    std::ranges::replace(tag, '_', '-');
    VoiceQuery query{.languages = tag.c_str()};
    if (!is_language_tag(tag) || tag == "all" || set_voice_by_properties_(&query) != 0) {
      throw io::InputError(fmt::format(
          "espeak-ng has no language \"{}\"; set text.language to one that `espeak-ng --voices` lists",
          language));
    }
    language_ = language;
  }

  void* handle_ = nullptr;
  const char* (*info_)(const char**) = nullptr;
  int (*set_voice_by_properties_)(VoiceQuery*) = nullptr;
  const char* (*text_to_phonemes_)(const void**, int, int) = nullptr;
  std::mutex mutex_;
  std::string language_;
};

/// Punctuation that espeak-ng would swallow. Marks inside "3,5", "l'eau" and "z. B." are left for it to read.
bool is_kept_mark(std::u32string_view text, std::size_t index) {
  const char32_t c = text[index];
  if (!is_punctuation(c) || is_any_of(c, U"%&@#/§")) return false;
  const char32_t before = at(text, index - 1);
  const char32_t after = at(text, index + 1);
  if (is_any_of(c, U"'-.·")) {
    const bool shortens_word = c == '.' && is_word_character(before) && after == ' ' &&
                               (is_lower(at(text, index + 2)) || is_dot_before_number(text, index));
    const bool is_minus = c == '-' && is_digit(after);
    return !(is_word_character(before) && is_word_character(after)) && !shortens_word && !is_minus;
  }
  return !(is_any_of(c, U",:") && is_digit(before) && is_digit(after));
}

/// espeak-ng keeps a word's letters, a word's phones and a clause's phones in fixed buffers, and drops what
/// does not fit. So a long text is given to it in parts, by a generous estimate of its phones.
std::vector<std::string> in_short_parts(std::u32string_view text) {
  constexpr std::size_t kMaxWordBytes = 100;
  constexpr int kMaxWordPhones = 180;
  constexpr int kMaxClausePhones = 450;
  std::vector<std::string> parts(1);
  std::size_t word_bytes = 0;
  int word_phones = 0;
  int clause_phones = 0;
  for (const char32_t c : text) {
    if (c == ' ' || word_bytes >= kMaxWordBytes || word_phones >= kMaxWordPhones) {
      parts.back() += ' ';
      word_bytes = word_phones = 0;
      if (clause_phones >= kMaxClausePhones) parts.emplace_back();
      clause_phones = parts.back().empty() ? 0 : clause_phones + 1;
    }
    if (c == ' ') continue;
    // A digit or a sign is read as a word, and a capital may be.
    const int phones = !is_letter(c) && !is_mark(c) && !is_any_of(c, U"'-.,") ? 10 : is_upper(c) ? 3 : 1;
    parts.back() += to_utf8(c);
    word_bytes += to_utf8(c).size();
    word_phones += phones;
    clause_phones += phones;
  }
  return parts;
}

/// espeak-ng brackets a foreign word with the names of languages: "(en)wˈiːkɛnd(fr)".
std::u32string without_language_flags(std::u32string_view phones) {
  std::u32string kept;
  bool in_flag = false;
  for (const char32_t c : phones) {
    if (c == '(') in_flag = true;
    if (!in_flag) kept += c;
    if (c == ')') in_flag = false;
  }
  return kept;
}

}  // namespace

std::u32string espeak_phones(std::u32string_view text, const std::string& language) {
  Library& library = Library::instance();
  std::u32string out;
  for (std::size_t begin = 0; begin < text.size();) {
    if (text[begin] == ' ' || is_kept_mark(text, begin)) {
      out += text[begin++];
      continue;
    }
    std::size_t end = begin + 1;
    while (end < text.size() && !is_kept_mark(text, end)) ++end;
    while (text[end - 1] == ' ') --end;
    std::string phones;
    for (const std::string& part : in_short_parts(text.substr(begin, end - begin)))
      phones += library.phones(part, language);
    out += trim_spaces(without_language_flags(to_utf32(phones)));
    begin = end;
  }
  return tidy_spacing(out);
}

bool espeak_speaks(const std::string& language) {
  try {
    Library::instance().phones("", language);
    return true;
  } catch (const io::InputError&) {
    return false;
  }
}

std::string espeak_version() { return Library::instance().version(); }

}  // namespace tacodca::text
