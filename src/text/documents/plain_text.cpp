#include "text/documents/plain_text.h"

#include <algorithm>
#include <utility>

#include "text/alphabets.h"
#include "text/documents/html.h"
#include "text/english/vocabulary.h"
#include "text/tidy.h"

namespace tacodca::text {
namespace {

using View = std::u32string_view;

constexpr std::size_t kUndecided = View::npos;
constexpr std::size_t kMaxLookAhead = 2000;
constexpr std::size_t kMaxReferenceLength = 40;
/// Prose is never wrapped to fewer columns than the first, and seldom to fewer than the second.
constexpr std::size_t kShortLine = 24;
constexpr std::size_t kWrappedLine = 50;

/// Whether the line is under `columns` wide and could be a whole phrase that lacks its stop.
bool is_bare_line(View line, std::size_t columns) {
  line = line.substr(0, line.find_last_not_of(U"\"'”’) \t\r") + 1);
  if (line.empty() || is_any_of(line.back(), U".!?…,;-‐–—\u00AD，、")) return false;
  return line.size() * (is_unspaced(line.back()) ? 2 : 1) < columns &&
         !is_among(line.substr(line.rfind(' ') + 1), U"a an and are but for from is of or that the to with");
}

/// The length of "](address)" or `](address "title")` at a closing bracket; 0 if it closes no link.
std::size_t link_target_length(View text) {
  if (text.size() > 1 && text[1] != '(') return 0;
  bool in_title = false;
  for (std::size_t i = 2, depth = 1; i < text.size(); ++i) {
    depth += text[i] == '(' ? 1 : 0;
    if (text[i] == ')' && --depth == 0) return text.find_first_of(U"/.:#") < i ? i + 1 : 0;
    in_title = in_title || text.substr(i - 1, 2) == U" \"";
    if (is_any_of(text[i], U"]\n") || (text[i - 1] == ' ' && !in_title)) return 0;
  }
  return kUndecided;
}

/// A word in ASCII's letters may be IPA too, but between braces it is far more often a placeholder.
bool holds_phones(const Frontend& frontend, View inside) {
  if (is_surely_phones(inside)) return true;
  if (frontend.settings().input == "characters")
    return frontend.encode(frontend.clean('{' + to_utf8(inside) + '}').tokens).unknown.empty();
  return (inside.size() > 1 && is_arpabet_only(inside)) ||
         (inside.find_first_of(U"æçðøŋœβθχ") != View::npos && inside.find_first_of(U",\"=") == View::npos);
}

}  // namespace

std::string PlainText::add(std::string_view more, bool last) {
  if (frontend_->settings().input == "phones") return std::string(more);  // Any sign may be a phone.
  held_ += to_utf32(more);
  std::size_t done = 0;
  while (done < held_.size()) {
    const View rest = View(held_).substr(done, kMaxLookAhead);
    const bool may_grow = !last && rest.size() < kMaxLookAhead;
    std::size_t used = line_.empty() && !is_space(rest[0]) ? read_line_start(rest, may_grow) : 0;
    if (used == 0) used = read_inline(rest, may_grow);
    if (used == kUndecided) break;
    done += used;
  }
  held_.erase(0, done);
  return to_utf8(std::exchange(settled_, {}));
}

std::size_t PlainText::read_line_start(View rest, bool may_grow) {
  const View word(rest.begin(),
                  std::ranges::find_if(rest, [](char32_t c) { return is_space(c) || is_unspaced(c); }));
  if (word.size() == rest.size() && may_grow) return kUndecided;
  const bool is_spaced = is_any_of(at(rest, word.size()), U" \t");
  const bool is_heading = is_spaced && word.find_first_not_of('#') == View::npos;
  const bool is_fence = word.starts_with(U"```") && word.rfind('`') == 2;
  const bool is_unread = is_heading || is_fence || (is_spaced && is_among(word, U"- * + • ◦ ‣"));
  const std::size_t digits = word.find_first_not_of(U"0123456789");
  // Only a 1 begins a list, since a wrapped sentence may end in any number.
  const bool is_numbered = is_spaced && digits > 0 && is_any_of(at(word, digits), U".)") &&
                           word.find_first_not_of('*', digits + 1) == View::npos &&
                           (in_list_ || word.substr(0, digits) == U"1");
  const bool is_item = is_unread || is_numbered || rest[0] == '|';
  const View letters = Cursor{word}.take_letters();
  const bool is_new_phrase = !is_letter(rest[0]) || is_upper(rest[0]);
  if (is_item || (is_new_phrase && is_bare_line(previous_line_, kWrappedLine)) ||
      (english::opens_sentence(letters) && letters != U"I" && is_bare_line(previous_line_, View::npos)))
    settled_ += '\v';
  in_list_ = in_list_ || is_item;
  in_heading_ = in_heading_ || is_heading;
  const bool is_alert = word.starts_with(U"[!") && word.ends_with(']');
  return is_unread || is_alert || is_among(word, U"> [x] [X]") ? word.size() : 0;
}

std::size_t PlainText::read_inline(View rest, bool may_grow) {
  const char32_t c = rest[0];
  if (c == '[' || c == ']' || rest.starts_with(U"![")) {
    const std::size_t opening = c == '!' ? 2 : 1;
    const std::size_t close = c == ']' ? 0 : rest.find_first_of(U"[]\n", opening);
    const std::size_t target = close == View::npos  ? kUndecided
                               : rest[close] == ']' ? link_target_length(rest.substr(close))
                                                    : 0;
    if (target == kUndecided && may_grow) return kUndecided;
    if (target != kUndecided && target > 0) return c == ']' ? target : opening;
  } else if (c == '&') {
    const std::size_t end = rest.substr(0, kMaxReferenceLength).find_first_of(U"; \t\n<&", 1);
    if (end == View::npos && may_grow && rest.size() < kMaxReferenceLength) return kUndecided;
    if (at(rest, end) == ';') {
      const std::string reference = to_utf8(rest.substr(0, end + 1));
      if (const std::string character = resolve_entity(reference); character != reference) {
        put(character == "{" ? U"(" : to_utf32(character));
        return end + 1;
      }
    }
  } else if (c == '{' || c == '}') {
    const std::size_t close = c == '{' ? rest.find_first_of(U"{}", 1) : 0;
    const View inside = rest.substr(1, close - 1);
    if (close == View::npos && may_grow && (inside.size() < kShortLine || holds_phones(*frontend_, inside)))
      return kUndecided;
    const bool is_phones = c == '{' && at(rest, close) == '}' && holds_phones(*frontend_, inside);
    put(is_phones ? rest.substr(0, close + 1) : c == '{' ? U"(" : U")");
    return is_phones ? close + 1 : 1;
  } else if (rest.starts_with(U"**") || rest.starts_with(U"~~")) {
    const std::size_t run = std::min(rest.find_first_not_of(c), rest.size());
    if (is_word_character(at(line_, line_.size() - 1)) && is_word_character(at(rest, run)))
      put(rest.substr(0, run));  // As in 2**8.
    return run;
  } else if (c == '\n') {
    end_line();
  }
  put(rest.substr(0, 1));
  return 1;
}

void PlainText::put(View text) {
  settled_ += text;
  if (!line_.empty() || !trim_spaces(text).empty()) line_ += text;
  if (line_.size() > 4 * kWrappedLine) line_.erase(0, line_.size() - 2 * kWrappedLine);
}

void PlainText::end_line() {
  if (std::exchange(in_heading_, false) || is_bare_line(line_, kShortLine)) settled_ += '\v';
  in_list_ = in_list_ && !line_.empty();
  previous_line_ = std::exchange(line_, {});
}

}  // namespace tacodca::text
