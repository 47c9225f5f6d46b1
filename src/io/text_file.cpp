#include "io/text_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "io/encoding.h"
#include "io/error.h"
#include "io/file.h"

namespace tacodca::io {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kUtf8Mark = "\xEF\xBB\xBF";

/// In single quotes, unless a shell would take it as it is.
std::string shell_word(const std::string& word) {
  if (word.find_first_of(" \t\n'\"\\$`!*?[]{}()<>|&;#~") == std::string::npos) return word;
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + '\'';
}

void refuse_other_formats(std::string_view bytes, const fs::path& name) {
  const auto refuse = [&](std::string_view kind, fmt::format_string<std::string, std::string> command,
                          const char* extension) {
    throw InputError(name, fmt::format("is {}; convert it with `{}`", kind,
                                       fmt::format(command, shell_word(name),
                                                   shell_word(fs::path(name).replace_extension(extension)))));
  };
  const bool is_zip = bytes.starts_with("PK\x03\x04");
  const auto holds = [&](std::string_view part) {
    return is_zip && bytes.find(part) != std::string_view::npos;
  };
  if (holds("application/epub+zip") || holds("META-INF/container.xml") ||
      (is_zip && name.extension() == ".epub"))
    refuse("an EPUB book", "pandoc {} -t gfm -o {}", ".md");
  if (holds("word/document.xml") || holds("opendocument.text"))
    refuse("a word processor's document", "pandoc {} -t plain -o {}", ".txt");
  if (bytes.starts_with("{\\rtf")) refuse("rich text", "pandoc -f rtf {} -t plain -o {}", ".txt");
  if (bytes.starts_with("%PDF-")) refuse("a PDF document", "pdftotext {} {}", ".txt");
  if (bytes.substr(0, 16).find("[Script Info]") != std::string_view::npos)
    refuse("SubStation Alpha subtitles", "ffmpeg -i {} {}", ".srt");
  if (is_zip) throw InputError(name, "is a zip archive or a spreadsheet; unpack it, or save it as CSV");
  if (bytes.starts_with("\xD0\xCF\x11\xE0"))
    throw InputError(name, "is an Excel or Word document; save it as CSV or plain text");
  if (bytes.starts_with("\x1F\x8B")) throw InputError(name, "is compressed; unpack it with gunzip");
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

std::string remedy_for(std::string_view setting, std::string_view example) {
  if (setting.empty()) return "save it as UTF-8";
  return "save it as UTF-8, or name its encoding, as in " +
         (setting.starts_with('-') ? fmt::format("{} {}", setting, example)
                                   : fmt::format(R"({0} = "{1}" or --set {0}={1})", setting, example));
}

void check_lines(std::string_view text, const fs::path& name, std::string_view setting, long first_line) {
  for (long number = first_line; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find('\n'));
    if (line.size() > kMaxTextLineBytes) {
      throw InputError(
          name, number,
          fmt::format("the line is longer than the limit of {} MiB; break it up", kMaxTextLineBytes >> 20));
    }
    // These two encodings can pass for valid UTF-8.
    if (line.find('\0') != std::string_view::npos) {
      throw EncodingError(
          name, number,
          "holds a zero byte, so it is damaged or is not UTF-8; " + remedy_for(setting, "utf-16"));
    }
    if (line.find("\x1B$") != std::string_view::npos) {
      throw EncodingError(name, number,
                          "switches to another character set; " + remedy_for(setting, "iso-2022-jp"));
    }
    text.remove_prefix(std::min(text.size(), line.size() + 1));
  }
}

}  // namespace

std::string decode_text(std::string_view bytes, const fs::path& name_for_errors, std::string_view encoding,
                        std::string_view setting, long first_line) {
  if (bytes.size() > kMaxTextFileBytes) {
    throw InputError(name_for_errors, fmt::format("is larger than the limit of {} bytes", kMaxTextFileBytes));
  }
  refuse_other_formats(bytes, name_for_errors);

  std::string chosen = marked_encoding(bytes);
  // DOS tools end even a wide file with a one-byte Ctrl-Z.
  if (!chosen.empty() && bytes.size() % 2 == 1 && bytes.ends_with('\x1A')) bytes.remove_suffix(1);
  if (!chosen.empty()) setting = "";
  if (chosen.empty() && encoding != "auto") chosen = encoding;
  if (chosen.empty()) chosen = declared_encoding(bytes);
  if (chosen.empty()) chosen = "UTF-8";

  const std::optional<Conversion> conversion = convert_to_utf8(bytes, chosen);
  if (!conversion) {
    throw EncodingError(name_for_errors, fmt::format(R"(unknown encoding "{}"; {})", chosen,
                                                     remedy_for(setting, "windows-1252")));
  }
  if (!conversion->complete) {
    const bool is_wide = bytes.find('\0') != std::string_view::npos;
    throw EncodingError(name_for_errors, first_line + lines_in(conversion->text),
                        fmt::format("has a character that is not valid {}; {}", chosen,
                                    remedy_for(setting, is_wide ? "utf-16" : "windows-1252")));
  }
  std::string text = unify_line_ends(without_colour_codes(conversion->text));
  check_lines(text, name_for_errors, setting, first_line);
  return text;
}

std::string read_text_file(const fs::path& path, std::string_view encoding, std::string_view setting) {
  return decode_text(read_file(path, kMaxTextFileBytes), path, encoding, setting);
}

}  // namespace tacodca::io
