#include "io/text_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "io/encoding.h"
#include "io/error.h"
#include "io/file.h"

namespace tacodca::io {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kRemedy = "save it as UTF-8, or name its encoding (data.encoding, --encoding)";
constexpr std::string_view kUtf8Mark = "\xEF\xBB\xBF";

void refuse_other_formats(std::string_view bytes, const fs::path& name) {
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 5> kFormats{{
      {"PK\x03\x04", "a zip archive, spreadsheet or Word document; save it as CSV or plain text"},
      {"\xD0\xCF\x11\xE0", "an Excel or Word document; save it as CSV or plain text"},
      {"\x1F\x8B", "compressed; unpack it with gunzip"},
      {"{\\rtf", "rich text; save it as plain text"},
      {"%PDF-", "a PDF document; save it as plain text"},
  }};
  for (const auto& [signature, advice] : kFormats) {
    if (bytes.starts_with(signature)) throw InputError(name, fmt::format("is {}", advice));
  }
}

/// The length of the line end at the start of `text`, or 0.
std::size_t line_end_length(std::string_view text, bool unicode_ends) {
  // CR CR LF is what a CR LF file becomes when Windows converts it once more.
  for (const std::string_view end : {"\n", "\r\n", "\r\r\n", "\r"}) {
    if (text.starts_with(end)) return end.size();
  }
  for (const std::string_view end : {"\u0085", "\u2028", "\u2029"}) {
    if (unicode_ends && text.starts_with(end)) return end.size();
  }
  return 0;
}

/// Also drops the Ctrl-Z and byte-order marks that joining files leaves behind.
std::string unify_line_ends(std::string_view text) {
  // Beside ordinary line ends, Unicode's own are pasted-in spaces that editors do not count as lines.
  const bool unicode_ends = text.find_first_of("\r\n") == std::string_view::npos;
  std::string result;
  result.reserve(text.size());
  while (!text.empty()) {
    const bool plain = text[0] >= ' ' && text[0] <= '~';
    std::size_t used = plain ? 0 : line_end_length(text, unicode_ends);
    if (used > 0) {
      result += '\n';
    } else if (text.starts_with(kUtf8Mark) && (result.empty() || result.back() == '\n')) {
      used = kUtf8Mark.size();
    } else {
      if (text[0] != '\x1A') result += text[0];
      used = 1;
    }
    text.remove_prefix(used);
  }
  return result;
}

long lines_in(std::string_view text) { return std::ranges::count(unify_line_ends(text), '\n'); }

/// ICU is shown the text from where it stops being ASCII. A first word there in UTF-8 settles it, so that a
/// pipe, which cannot look ahead, reads as a file does.
std::string unnamed_encoding(std::string_view bytes) {
  const std::size_t plain =
      std::ranges::find_if(bytes, [](char byte) { return byte == 0 || !is_ascii(byte); }) - bytes.begin();
  const std::size_t begin = plain - plain % sizeof(char32_t);
  const std::string_view word = bytes.substr(begin, bytes.find_first_of(" \t\n", plain) - begin);
  return detected_encoding(word) == "UTF-8" ? "UTF-8" : detected_encoding(bytes.substr(begin));
}

void check_lines(std::string_view text, const fs::path& name, long first_line) {
  for (long number = first_line; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find('\n'));
    if (line.size() > kMaxTextLineBytes) {
      throw InputError(
          name, number,
          fmt::format("the line is longer than the limit of {} MiB; break it up", kMaxTextLineBytes >> 20));
    }
    if (line.find('\0') != std::string_view::npos) {
      throw InputError(name, number,
                       "holds a zero byte, so it is damaged or is not text; restore it, or save it as UTF-8");
    }
    text.remove_prefix(std::min(text.size(), line.size() + 1));
  }
}

}  // namespace

std::string decode_text(std::string_view bytes, const fs::path& name_for_errors, std::string_view encoding,
                        long first_line) {
  if (bytes.size() > kMaxTextFileBytes) {
    throw InputError(name_for_errors, fmt::format("is larger than the limit of {} bytes", kMaxTextFileBytes));
  }
  refuse_other_formats(bytes, name_for_errors);

  std::string chosen = marked_encoding(bytes);
  if (!chosen.empty()) {
    // DOS tools end even a wide file with a one-byte Ctrl-Z.
    if (bytes.size() % 2 == 1 && bytes.ends_with('\x1A')) bytes.remove_suffix(1);
  } else if (encoding == "auto" || encoding.empty()) {
    chosen = unnamed_encoding(bytes);
  } else {
    chosen = encoding;
  }

  const std::optional<Conversion> conversion = convert_to_utf8(bytes, chosen);
  if (!conversion) {
    throw InputError(name_for_errors,
                     fmt::format(R"(unknown encoding "{}"; give a name such as "windows-1251")", chosen));
  }
  if (!conversion->complete) {
    throw InputError(name_for_errors, first_line + lines_in(conversion->text),
                     fmt::format("has a character that is not valid {}; correct it, or {}", chosen, kRemedy));
  }
  std::string text = unify_line_ends(conversion->text);
  check_lines(text, name_for_errors, first_line);
  return text;
}

std::string read_text_file(const fs::path& path, std::string_view encoding) {
  return decode_text(read_file(path, kMaxTextFileBytes), path, encoding);
}

}  // namespace tacodca::io
