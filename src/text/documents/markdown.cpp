#include "text/documents/markdown.h"

#include <cmark-gfm-extension_api.h>
#include <cmark-gfm.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <memory_resource>
#include <mutex>
#include <utility>

#include "io/error.h"
#include "text/documents/html.h"
#include "text/unicode.h"

// Its own header includes a config.h that the packages do not install beside it.
extern "C" void cmark_gfm_core_extensions_ensure_registered();

namespace tacodca::text {
namespace {

constexpr double kSectionBreakSeconds = 0.5;
constexpr std::u32string_view kSpokenInCode = U"'.,=+";

[[noreturn]] void refuse_nesting(const std::string& name, long line) {
  throw io::InputError(
      name, line,
      fmt::format("the Markdown is nested more than {} deep; flatten it, or have it read as plain text",
                  kMaxMarkupDepth));
}

/// Before parsing, since cmark takes quadratic time over many open quotations or lists, and fills each short
/// row of a table to the width of its head.
void check_lines(std::string_view source, const std::string& name) {
  long number = 0;
  bool is_in_table = false;
  std::ptrdiff_t last_bars = 0;
  for (std::size_t start = 0, end = 0; start < source.size(); start = end + 1) {
    end = std::min(source.find('\n', start), source.size());
    const std::string_view line = source.substr(start, end - start);
    ++number;
    const std::string_view opening = line.substr(0, line.find_first_not_of(">-+*.)0123456789 \t"));
    int depth = 0;
    int width = 0;  // Indentation keeps the lists of earlier lines open.
    for (std::size_t i = 0; i < opening.size(); ++i) {
      const bool is_bullet = i > 0 && is_space(opening[i]) && is_any_of(opening[i - 1], U"-+*.)");
      width += opening[i] == '\t' ? 4 : 1;
      if (opening[i] == '>' || is_bullet) depth = std::max(depth + 1, width / 4);
    }
    if (line.substr(opening.size()).starts_with("[^")) {  // Footnotes nest too.
      depth = std::max(depth, width / 4);
      for (std::size_t at = 0; (at = line.find("]:", at + 1)) != std::string_view::npos;) ++depth;
    }
    const bool is_rule = line.find_first_not_of("-* \t") == std::string_view::npos;
    if (depth > kMaxMarkupDepth && !is_rule) refuse_nesting(name, number);

    const bool is_under_a_head = line.find_first_not_of("|-:> \t\v\f\r") == std::string_view::npos &&
                                 line.find('-') != std::string_view::npos;
    is_in_table = is_under_a_head || (is_in_table && !trim(line).empty());
    const std::ptrdiff_t bars = std::ranges::count(line, '|');
    const std::ptrdiff_t bars_above = std::exchange(last_bars, bars);
    if (is_in_table && std::max(bars, is_under_a_head ? bars_above : 0) > kMaxTableColumns + 1) {
      throw io::InputError(
          name, number,
          fmt::format("the table has more than {} columns; split it, or have it read as plain text",
                      kMaxTableColumns));
    }
  }
}

/// Site generators read YAML between lines of dashes, or TOML between lines of plus signs, at the very start.
/// Its lines stay, empty.
std::string without_front_matter(std::string_view source) {
  const std::string_view fence = trim(source.substr(0, source.find('\n')));
  if (fence != "---" && fence != "+++") return std::string(source);
  const std::vector<std::string_view> lines = split(source, '\n');
  const auto closes = [&](std::string_view line) { return trim(line) == fence || trim(line) == "..."; };
  const auto close = std::find_if(lines.begin() + 1, lines.end(), closes);
  // Dashes are also a rule, so a key must follow them.
  if (close == lines.end() ||
      (fence == "---" && !trim(lines[1].substr(0, lines[1].find(' '))).ends_with(':')))
    return std::string(source);
  return std::string(close - lines.begin(), '\n').append(close->end(), source.end());
}

/// A parsed document. cmark can make a tree thousands of times the size of its source, so its memory is
/// rationed. All of it is freed at once, which also lets a refusal leave the parser half way.
class MarkdownTree {
 public:
  MarkdownTree(std::string_view source, const std::string& name) : name_(name) {
    static cmark_mem memory{
        [](std::size_t count, std::size_t size) { return current->allocate(count * size); },
        [](void* old, std::size_t size) { return current->reallocate(old, size); }, [](void*) {}};
    static std::mutex mutex;  // cmark-gfm keeps its extensions, and their special characters, in globals.
    const std::scoped_lock lock(mutex);
    current = this;
    cmark_gfm_core_extensions_ensure_registered();
    cmark_parser* parser = cmark_parser_new_with_mem(CMARK_OPT_FOOTNOTES, &memory);
    for (const char* extension : {"table", "strikethrough", "tasklist"})
      cmark_parser_attach_syntax_extension(parser, cmark_find_syntax_extension(extension));
    cmark_parser_feed(parser, source.data(), source.size());
    root_ = cmark_parser_finish(parser);
    check(root_, 0, 1);
  }

  cmark_node* root() const { return root_; }

 private:
  static constexpr std::size_t kHeaderBytes = alignof(std::max_align_t);  // It holds the block's size.
  static inline thread_local MarkdownTree* current = nullptr;  // cmark gives its allocator no context.

  void* allocate(std::size_t size) {
    used_bytes_ += size + kHeaderBytes;
    if (used_bytes_ > kMaxMarkdownTreeBytes) {
      throw io::InputError(name_,
                           fmt::format("its markup takes more than the limit of {} MiB to parse; speak it in "
                                       "parts, or have it read as plain text",
                                       kMaxMarkdownTreeBytes >> 20));
    }
    auto* block = static_cast<char*>(arena_.allocate(size + kHeaderBytes));
    std::memcpy(block, &size, sizeof(size));
    return std::memset(block + kHeaderBytes, 0, size);
  }

  void* reallocate(void* old, std::size_t size) {
    if (old == nullptr) return allocate(size);
    std::size_t old_size = 0;
    std::memcpy(&old_size, static_cast<char*>(old) - kHeaderBytes, sizeof(old_size));
    return size <= old_size ? old : std::memcpy(allocate(size), old, old_size);
  }

  /// It also bounds the reader's recursion.
  void check(cmark_node* node, int depth, long line) {
    line = std::max<long>(line, cmark_node_get_start_line(node));
    if (depth > kMaxMarkupDepth) refuse_nesting(name_, line);
    const cmark_node_type type = cmark_node_get_type(node);
    parts_ += type != CMARK_NODE_TEXT && type != CMARK_NODE_SOFTBREAK ? 1 : 0;
    if (type == CMARK_NODE_CODE_BLOCK || type == CMARK_NODE_HTML_BLOCK) {
      parts_ += std::ranges::count(std::string_view(cmark_node_get_literal(node)),
                                   type == CMARK_NODE_CODE_BLOCK ? '\n' : '<');
    }
    if (parts_ > kMaxMarkupElements) {
      throw io::InputError(
          name_, line,
          fmt::format("the Markdown has more than {} elements; speak it in parts", kMaxMarkupElements));
    }
    for (cmark_node* child = cmark_node_first_child(node); child != nullptr; child = cmark_node_next(child))
      check(child, depth + 1, line);
  }

  const std::string& name_;
  std::pmr::monotonic_buffer_resource arena_;
  std::size_t used_bytes_ = 0;
  long parts_ = 0;
  cmark_node* root_ = nullptr;
};

class MarkdownReader {
 public:
  explicit MarkdownReader(DocumentBuilder& out) : out_(out) {}

  void read(cmark_node* node) {
    if (cmark_node_get_start_line(node) > 0) line_ = cmark_node_get_start_line(node);
    const std::string_view type = cmark_node_get_type_string(node);
    if (type == "heading" || type == "thematic_break") begin_section();
    if (type == "table_cell") begin_cell();
    read_literal(node, type);
    const bool is_numbered = cmark_node_get_list_type(node) == CMARK_ORDERED_LIST;
    long number = cmark_node_get_list_start(node);
    for (cmark_node* child = cmark_node_first_child(node); child != nullptr; child = cmark_node_next(child)) {
      if (is_numbered) out_.add_text(fmt::format("{}. ", number++), cmark_node_get_start_line(child));
      read(child);
    }
    if (type == "table_row" || type == "table_header") out_.end_block(Pause::kSentence);
    if (type == "paragraph" || type == "heading" || type == "table" || type == "code_block" ||
        type == "item" || type == "html_block")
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

  /// The length of the "[!NOTE]" that makes a quotation an alert, or 0.
  static std::size_t alert_length(cmark_node* text, std::string_view literal) {
    const bool opens_quotation =
        cmark_node_previous(text) == nullptr &&
        cmark_node_get_type(cmark_node_parent(cmark_node_parent(text))) == CMARK_NODE_BLOCK_QUOTE;
    return opens_quotation && literal.starts_with("[!") ? literal.find(']') + 1 : 0;
  }

  void read_literal(cmark_node* node, std::string_view type) {
    const char* stored = cmark_node_get_literal(node);
    const std::string_view literal = stored == nullptr ? "" : stored;
    if (type == "text") out_.add_text(literal.substr(alert_length(node, literal)), line_);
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
      out_.add_text(paragraph, line_);
      out_.end_block(Pause::kSentence);
    }
  }

  DocumentBuilder& out_;
  long line_ = 1;
};

}  // namespace

void read_markdown(std::string_view source, const std::string& name, DocumentBuilder& out) {
  check_lines(source, name);
  const MarkdownTree tree(without_front_matter(source), name);
  MarkdownReader(out).read(tree.root());
}

}  // namespace tacodca::text
