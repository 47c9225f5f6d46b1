#include "text/documents/markdown.h"

#include <cmark-gfm-extension_api.h>
#include <cmark-gfm.h>
#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <mutex>

#include "io/error.h"
#include "text/documents/html.h"
#include "text/unicode.h"

// Its own header includes a config.h that the packages do not install beside it.
extern "C" void cmark_gfm_core_extensions_ensure_registered();

namespace tacodca::text {
namespace {

using MarkdownTree = std::unique_ptr<cmark_node, void (*)(cmark_node*)>;

constexpr double kSectionBreakSeconds = 0.5;
constexpr std::u32string_view kSpokenInCode = U"'.,=+";

[[noreturn]] void refuse_nesting(const std::string& name, long line) {
  throw io::InputError(
      name, line,
      fmt::format("the Markdown is nested more than {} deep; flatten it, or use --format text",
                  kMaxMarkupDepth));
}

/// Before parsing, since cmark takes quadratic time over a line that opens many quotations or lists.
void check_openings(std::string_view source, const std::string& name) {
  long number = 0;
  for (const std::string_view line : split(source, '\n')) {
    ++number;
    const std::string_view opening = line.substr(0, line.find_first_not_of(">-+*.)0123456789 \t"));
    int depth = 0;
    for (std::size_t i = 0; i < opening.size(); ++i) {
      const bool is_bullet = i > 0 && is_space(opening[i]) && is_any_of(opening[i - 1], U"-+*.)");
      depth += opening[i] == '>' || is_bullet ? 1 : 0;
    }
    const bool is_rule = line.find_first_not_of("-* \t") == std::string_view::npos;
    if (depth > kMaxMarkupDepth && !is_rule) refuse_nesting(name, number);
  }
}

/// YAML between two lines of dashes at the very start, which site generators read. Its lines stay, empty.
std::string without_front_matter(std::string_view source) {
  if (!source.starts_with("---")) return std::string(source);
  const std::vector<std::string_view> lines = split(source, '\n');
  const auto is_fence = [](std::string_view line) { return trim(line) == "---" || trim(line) == "..."; };
  const auto close = std::find_if(lines.begin() + 1, lines.end(), is_fence);
  if (close == lines.end() || !is_fence(lines[0]) || !lines[1].substr(0, lines[1].find(' ')).ends_with(':'))
    return std::string(source);
  return std::string(close - lines.begin(), '\n').append(close->end(), source.end());
}

MarkdownTree parse_markdown(std::string_view source) {
  static std::mutex mutex;  // cmark-gfm keeps its extensions, and their special characters, in globals.
  const std::scoped_lock lock(mutex);
  cmark_gfm_core_extensions_ensure_registered();
  const std::unique_ptr<cmark_parser, void (*)(cmark_parser*)> parser(cmark_parser_new(CMARK_OPT_FOOTNOTES),
                                                                      cmark_parser_free);
  for (const char* extension : {"table", "strikethrough", "tasklist"})
    cmark_parser_attach_syntax_extension(parser.get(), cmark_find_syntax_extension(extension));
  cmark_parser_feed(parser.get(), source.data(), source.size());
  return {cmark_parser_finish(parser.get()), cmark_node_free};
}

class MarkdownReader {
 public:
  MarkdownReader(const std::string& name, DocumentBuilder& out) : name_(name), out_(out) {}

  void read(cmark_node* node, int depth = 0) {
    if (cmark_node_get_start_line(node) > 0) line_ = cmark_node_get_start_line(node);
    if (depth > kMaxMarkupDepth) refuse_nesting(name_, line_);
    const std::string_view type = cmark_node_get_type_string(node);
    if (type == "heading" || type == "thematic_break") begin_section();
    if (type == "table_cell") begin_cell();
    read_literal(node, type);
    for (cmark_node* child = cmark_node_first_child(node); child != nullptr; child = cmark_node_next(child))
      read(child, depth + 1);
    if (type == "table_row" || type == "table_header") out_.end_block(Pause::kSentence);
    if (type == "paragraph" || type == "heading" || type == "table" || type == "code_block" ||
        type == "html_block")
      out_.end_block(Pause::kParagraph);
  }

 private:
  void begin_section() {
    if (out_.has_text() && out_.break_seconds() == 0) out_.add_break(kSectionBreakSeconds);
  }

  /// A row is read as a sentence, with commas between its cells.
  void begin_cell() {
    const char32_t last = out_.last_character();
    if (last != 0) out_.add_text(is_any_of(last, U".,;:!?") ? " " : ", ", line_);
  }

  void read_literal(cmark_node* node, std::string_view type) {
    const char* stored = cmark_node_get_literal(node);
    const std::string_view literal = stored == nullptr ? "" : stored;
    if (type == "text") out_.add_text(literal, line_);
    if (type == "code") out_.add_code(literal, line_, kSpokenInCode);
    if (type == "softbreak") out_.add_text("\n", line_);
    if (type == "linebreak") out_.end_block(Pause::kClause);
    if (type == "html_inline" && parts_words(literal)) out_.add_text(" ", line_);
    if (type == "html_block") read_html(literal);
    if (type == "code_block") read_code_block(node, literal);
  }

  void read_code_block(cmark_node* node, std::string_view code) {
    int fence_length = 0;
    int fence_offset = 0;
    char fence = 0;
    long line = line_ + cmark_node_get_fenced(node, &fence_length, &fence_offset, &fence);
    for (const std::string_view text : split(code, '\n')) {
      out_.add_code(text, line++, kSpokenInCode);
      out_.end_block(Pause::kSentence);
    }
  }

  void read_html(std::string_view html) {
    for (const std::string& paragraph : visible_paragraphs(html)) {
      // cmark knows the entities. The backslashes keep it from seeing anything else.
      std::string escaped;
      for (const char c : paragraph) {
        if (std::string_view("\\`*_~[]<").find(c) != std::string_view::npos) escaped += '\\';
        escaped += c == '\n' ? ' ' : c;
      }
      const MarkdownTree tree = parse_markdown("&#32;" + escaped);
      for (cmark_node* text = cmark_node_first_child(cmark_node_first_child(tree.get())); text != nullptr;
           text = cmark_node_next(text))
        read_literal(text, "text");
      out_.end_block(Pause::kSentence);
    }
  }

  const std::string& name_;
  DocumentBuilder& out_;
  long line_ = 1;
};

}  // namespace

void read_markdown(std::string_view source, const std::string& name, DocumentBuilder& out) {
  check_openings(source, name);
  MarkdownReader(name, out).read(parse_markdown(without_front_matter(source)).get());
}

}  // namespace tacodca::text
