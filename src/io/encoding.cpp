#include "io/encoding.h"

#include <unicode/ucnv.h>
#include <unicode/ucsdet.h>

#include <algorithm>
#include <array>
#include <memory>
#include <span>

namespace tacodca::io {

std::optional<Conversion> convert_to_utf8(std::string_view bytes, const std::string& encoding) {
  using Converter = std::unique_ptr<UConverter, void (*)(UConverter*)>;
  // With no mark ICU would take these as big-endian, which no Windows program writes.
  const bool is_wide = ucnv_compareNames(encoding.c_str(), "UTF-16") == 0 ||
                       ucnv_compareNames(encoding.c_str(), "UTF-32") == 0;
  UErrorCode status = U_ZERO_ERROR;
  const Converter from(ucnv_open((encoding + (is_wide ? "LE" : "")).c_str(), &status), ucnv_close);
  const Converter to(ucnv_open("UTF-8", &status), ucnv_close);
  ucnv_setToUCallBack(from.get(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
  if (U_FAILURE(status)) return std::nullopt;

  Conversion result;
  std::array<UChar, 4096> wide{};
  std::array<char, 3 * wide.size() + 4> narrow{};
  const char* in = bytes.data();
  for (bool more = !bytes.empty(); more;) {
    UChar* wide_end = wide.data();
    status = U_ZERO_ERROR;
    ucnv_toUnicode(from.get(), &wide_end, wide.end(), &in, bytes.end(), nullptr, 1, &status);
    more = status == U_BUFFER_OVERFLOW_ERROR;
    result.complete = U_SUCCESS(status);

    const UChar* wide_begin = wide.data();
    char* out = narrow.data();
    status = U_ZERO_ERROR;
    ucnv_fromUnicode(to.get(), &out, narrow.end(), &wide_begin, wide_end, nullptr, more ? 0 : 1, &status);
    result.text.append(narrow.data(), out);
  }
  return result;
}

std::string marked_encoding(std::string_view bytes) {
  UErrorCode status = U_ZERO_ERROR;
  bytes = bytes.substr(0, 4);
  const char* name = ucnv_detectUnicodeSignature(bytes.begin(), std::ssize(bytes), nullptr, &status);
  return name == nullptr || name == std::string_view("UTF-7") ? "" : name;  // Whose mark is plain "+/v8".
}

std::string detected_encoding(std::string_view bytes) {
  constexpr int kChance = 20;  // Of 100: what ICU may give any bytes.
  constexpr std::string_view kLatin[] = {"ISO-8859-1", "ISO-8859-2", "ISO-8859-9", "windows-1250",
                                         "windows-1254"};
  bytes = bytes.substr(0, 1 << 16);
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUCharsetDetectorPointer detector(ucsdet_open(&status));
  ucsdet_setText(detector.getAlias(), bytes.begin(), std::ssize(bytes), &status);
  std::int32_t count = 0;
  const UCharsetMatch** matches = ucsdet_detectAll(detector.getAlias(), &count, &status);
  std::string best;
  for (const UCharsetMatch* match : std::span(matches, U_SUCCESS(status) ? count : 0)) {
    if (ucsdet_getConfidence(match, &status) <= kChance) break;
    std::string name = ucsdet_getName(match, &status);
    if (name.starts_with("UTF-")) return name;  // Known by its form, and the rest only by their language.
    if (best.empty()) best = name;
  }
  return best.empty() || std::ranges::count(kLatin, best) > 0 ? "windows-1252" : best;
}

}  // namespace tacodca::io
