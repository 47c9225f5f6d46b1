#include "io/encoding.h"

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <memory>

// The C library's iconv. Conda's <iconv.h> would redirect these names to a library that we do not link.
extern "C" {
void* iconv_open(const char* to, const char* from);
std::size_t iconv(void* converter, char** in, std::size_t* in_left, char** out, std::size_t* out_left);
int iconv_close(void* converter);
}

namespace tacodca::io {
namespace {

using namespace std::string_view_literals;

/// Punctuation in Windows-1252 that may follow a letter, and the rest of its everyday signs.
constexpr std::string_view kClosingSigns = "\x85\x91\x92\x93\x94\x96\x97\x99\xA0\xAB\xAE\xBB";
constexpr std::string_view kOtherSigns = "\x80\x84\x95\xA1\xA3\xB0\xBF";
constexpr std::string_view kUnassignedIn1252 = "\x81\x8D\x8F\x90\x9D";
/// Signs in Windows-1252 that are letters in Windows-1250 and ISO 8859-2.
constexpr std::string_view kCentralEuropeanLetters = "\xA3\xA5\xAF\xB1\xB3\xB6\xB9\xBC\xBE\xBF";

bool is_among(char byte, std::string_view set) { return set.find(byte) != std::string_view::npos; }
bool is_high(char byte) { return (byte & 0x80) != 0; }
bool is_lower(char byte) { return byte >= 'a' && byte <= 'z'; }
bool is_letter(char byte) { return is_lower(static_cast<char>(byte | 0x20)); }

bool is_capital_in_1252(char byte) {
  const auto code = static_cast<unsigned char>(byte);
  return (code >= 0xC0 && code <= 0xDE && code != 0xD7) || is_among(byte, "\x8A\x8C\x8E\x9F");
}

/// Bytes that text does not hold, but that UTF-16 and UTF-32 are full of.
bool is_control(char byte) { return !is_high(byte) && byte < 0x20 && !is_among(byte, "\t\n\v\f\r\x1A\x1B"); }

/// The length of the UTF-8 character at `offset`, or 0 if it is broken.
std::size_t character_length(std::string_view bytes, std::size_t offset) {
  if (!is_high(bytes[offset])) return 1;
  utf8proc_int32_t code_point = 0;
  const auto* start = reinterpret_cast<const utf8proc_uint8_t*>(bytes.data() + offset);
  const auto left = static_cast<utf8proc_ssize_t>(bytes.size() - offset);
  return std::max<utf8proc_ssize_t>(0, utf8proc_iterate(start, left, &code_point));
}

std::size_t valid_utf8_length(std::string_view bytes) {
  std::size_t offset = 0;
  while (offset < bytes.size()) {
    const std::size_t length = character_length(bytes, offset);
    if (length == 0) break;
    offset += length;
  }
  return offset;
}

/// The wide encoding in which the text has no control characters and is shortest as UTF-8:
/// the wrong byte order turns letters and spaces into three-byte characters.
std::optional<std::string_view> guess_wide_encoding(std::string_view bytes) {
  const std::string_view sample = bytes.substr(0, 1 << 16);
  const auto controls = static_cast<std::size_t>(std::ranges::count_if(sample, is_control));
  const bool stray_controls_in_utf8 =
      controls * 4 < sample.size() && valid_utf8_length(bytes) == bytes.size();
  if (controls == 0 || stray_controls_in_utf8) return std::nullopt;
  if (sample.find('\0') == std::string_view::npos && controls * 4 < sample.size()) return std::nullopt;

  std::optional<std::string_view> best;
  std::size_t best_size = SIZE_MAX;
  for (const char* encoding : {"UTF-32LE", "UTF-32BE", "UTF-16LE", "UTF-16BE"}) {
    const std::optional<Conversion> attempt = convert_to_utf8(bytes, encoding);
    if (!attempt || !attempt->complete || std::ranges::any_of(attempt->text, is_control)) continue;
    if (attempt->text.size() < best_size) {
      best = encoding;
      best_size = attempt->text.size();
    }
  }
  return best;
}

struct Utf8Evidence {
  std::size_t broken_bytes = 0;
  std::size_t characters = 0;  ///< Well-formed, outside ASCII, and unlikely to be so by chance.
};

Utf8Evidence weigh_as_utf8(std::string_view bytes) {
  Utf8Evidence evidence;
  for (std::size_t offset = 0; offset < bytes.size();) {
    const std::size_t length = character_length(bytes, offset);
    if (length == 0) ++evidence.broken_bytes;
    if (length > 1) {
      // In Windows-1252, a word that ends in an accented letter and a quotation mark is also valid UTF-8.
      const bool by_chance =
          offset > 0 && is_letter(bytes[offset - 1]) && !is_among(bytes[offset], "\xC2\xC3\xC4\xC5\xE2") &&
          bytes.substr(offset + 1, length - 1).find_first_not_of(kClosingSigns) == std::string_view::npos;
      if (!by_chance) ++evidence.characters;
    }
    offset += std::max<std::size_t>(length, 1);
  }
  return evidence;
}

/// Any bytes can be read as Windows-1252, so look for spelling that no Western language has.
std::optional<EncodingGuess> doubt_windows_1252(std::string_view bytes) {
  struct Symptom {
    std::string_view suspects;
    std::size_t count = 0;
    std::size_t first_offset = 0;

    void note(std::size_t offset) {
      if (count++ == 0) first_offset = offset;
    }
  };
  Symptom foreign_words{"a non-Latin encoding such as Windows-1251, KOI8-R, GBK or Shift_JIS"};
  Symptom signs_in_words{"Windows-1250 or ISO-8859-2"};
  Symptom capitals_in_words{"Macintosh (Mac OS Roman)"};

  std::size_t high_bytes = 0;
  std::size_t run = 0;
  for (std::size_t offset = 0; offset < bytes.size(); ++offset) {
    const char byte = bytes[offset];
    const bool is_sign = is_high(byte) && (is_among(byte, kClosingSigns) || is_among(byte, kOtherSigns));
    run = is_high(byte) && !is_sign ? run + 1 : 0;
    if (!is_high(byte)) continue;
    ++high_bytes;
    const char before = offset > 0 ? bytes[offset - 1] : ' ';
    const char after = offset + 1 < bytes.size() ? bytes[offset + 1] : ' ';
    if (run >= 3) foreign_words.note(offset);
    if (is_among(byte, kCentralEuropeanLetters) && is_letter(before) && is_letter(after)) {
      signs_in_words.note(offset);
    }
    if (is_capital_in_1252(byte) && is_lower(before) && character_length(bytes, offset) == 0) {
      capitals_in_words.note(offset);
    }
  }

  for (const Symptom& symptom : {signs_in_words, foreign_words, capitals_in_words}) {
    if (symptom.count * 10 < high_bytes) continue;
    return EncodingGuess{.doubt = fmt::format("is not UTF-8, and looks like {}", symptom.suspects),
                         .doubt_offset = symptom.first_offset};
  }
  if (const std::size_t offset = bytes.find_first_of(kUnassignedIn1252); offset != std::string_view::npos) {
    return EncodingGuess{.doubt = "is neither UTF-8 nor Windows-1252", .doubt_offset = offset};
  }
  return std::nullopt;
}

}  // namespace

std::optional<Conversion> convert_to_utf8(std::string_view bytes, const std::string& encoding) {
  if (encoding == "UTF-8") {
    const std::size_t valid = valid_utf8_length(bytes);
    return Conversion{std::string(bytes.substr(0, valid)), valid == bytes.size()};
  }
  void* handle = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(handle) == -1) return std::nullopt;
  const std::unique_ptr<void, int (*)(void*)> converter(handle, iconv_close);

  Conversion result;
  std::array<char, 1 << 14> buffer{};
  const auto convert_some = [&](char** in, std::size_t* in_left) {
    char* out = buffer.data();
    std::size_t out_left = buffer.size();
    if (iconv(converter.get(), in, in_left, &out, &out_left) == SIZE_MAX && errno != E2BIG) {
      result.complete = false;
    }
    result.text.append(buffer.data(), out);
  };
  char* in = const_cast<char*>(bytes.data());  // iconv only reads it.
  std::size_t in_left = bytes.size();
  while (in_left > 0 && result.complete) convert_some(&in, &in_left);
  convert_some(nullptr, nullptr);  // Some encodings hold a letter back, in case an accent follows.

  // iconv lets through code points that Unicode has since ruled out.
  if (const std::size_t valid = valid_utf8_length(result.text); valid < result.text.size()) {
    result.text.resize(valid);
    result.complete = false;
  }
  return result;
}

std::optional<ByteOrderMark> find_byte_order_mark(std::string_view bytes) {
  static constexpr std::array<ByteOrderMark, 5> kMarks{{{"\xEF\xBB\xBF", "UTF-8"},
                                                        {"\xFF\xFE\0\0"sv, "UTF-32LE"},
                                                        {"\0\0\xFE\xFF"sv, "UTF-32BE"},
                                                        {"\xFF\xFE", "UTF-16LE"},
                                                        {"\xFE\xFF", "UTF-16BE"}}};
  for (const ByteOrderMark& mark : kMarks) {
    if (bytes.starts_with(mark.bytes)) return mark;
  }
  return std::nullopt;
}

EncodingGuess guess_encoding(std::string_view bytes) {
  if (const auto wide = guess_wide_encoding(bytes)) return {*wide};
  const std::size_t valid = valid_utf8_length(bytes);
  if (valid == bytes.size()) return {"UTF-8"};
  if (const std::size_t offset = bytes.find('\0'); offset != std::string_view::npos) {
    return {.doubt = "is not text, or is damaged UTF-16 (it holds a zero byte)", .doubt_offset = offset};
  }

  const Utf8Evidence utf8 = weigh_as_utf8(bytes);
  if (utf8.characters <= utf8.broken_bytes) {
    if (auto doubt = doubt_windows_1252(bytes)) return *doubt;
  }
  if (utf8.characters == 0) return {"WINDOWS-1252"};
  return {.doubt = fmt::format("has a broken character (byte 0x{:02X}) though other parts are UTF-8, as when "
                               "files in two encodings are joined",
                               static_cast<unsigned char>(bytes[valid])),
          .doubt_offset = valid};
}

}  // namespace tacodca::io
