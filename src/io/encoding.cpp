#include "io/encoding.h"

#include <unicode/ucnv.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <memory>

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

std::string declared_encoding(std::string_view bytes) {
  constexpr std::size_t kSearchedBytes = 1024;  // As in the HTML standard.
  std::string start(bytes.substr(0, kSearchedBytes));
  for (char& c : start) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  start.erase(0, start.find_first_not_of(" \t\r\n"));
  std::size_t at = std::string::npos;
  if (start.starts_with("<?xml")) at = start.substr(0, start.find('>')).find("encoding");
  if (start.starts_with("<!doctype html") || start.starts_with("<html"))
    at = start.find("charset", start.find("<meta"));
  at = start.find_first_not_of("= \t\r\n\"'", start.find('=', at));
  if (at == std::string::npos) return "";
  const std::string name = start.substr(at, start.find_first_of("\"' \t\r\n;/>?", at) - at);
  // Programs declare UTF-16 and then save UTF-8. A declaration that could be read here is in no wide form.
  return name.starts_with("utf") ? "UTF-8" : name;
}

std::string without_colour_codes(std::string_view text) {
  std::string plain;
  for (std::size_t at = 0; (at = text.find("\x1B[")) != std::string_view::npos;) {
    const std::size_t end = text.find_first_not_of("0123456789;:", at + 2);
    const bool is_code =
        end != std::string_view::npos && (text[end] == 'm' || text[end] == 'K');  // grep adds a K.
    plain += text.substr(0, is_code ? at : at + 1);
    text.remove_prefix((is_code ? end : at) + 1);
  }
  return plain += text;
}

}  // namespace tacodca::io
