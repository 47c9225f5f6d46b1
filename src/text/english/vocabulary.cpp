#include "text/english/vocabulary.h"

#include <algorithm>

#include "text/english.h"

namespace tacodca::text::english {
namespace {

constexpr std::u32string_view kOpeners =
    U"A After All Also Although An And Any Are As At Because Before Both But By Can Come Could Did Do Does "
    U"Each Even Every Everyone For From Go Had Has Have He Her Here His How However I If In Is It Its Just "
    U"Let Many Meanwhile Most My No Nobody Not Nothing Now Of On Once One Only Or Our People Perhaps Please "
    U"She Should Since So Some Still Such Take That The Their Then There These They This Those Though To "
    U"Today Turn Was We Were What When Where Which While Who Why With Would Yes Yet You Your";

/// The consonants that may begin and end a word, beside single ones.
constexpr std::u32string_view kOnsets =
    U"bl br ch chl chr cl cr dr dw fl fr gh gl gn gr kl kn kr ph phr pl pr ps rh sc sch scr sh shr sk sl sm "
    U"sn sp sph spl spr sq st str sw th thr tr tw wh wr";
constexpr std::u32string_view kCodas =
    U"bb bt ch ck ct dd dth ff ft fth gg gh ght ghth gm gn hn ht lch lb ld lf lfth lk ll lm ln lp lph lsh "
    U"lt lth mb mn mp mph mpt nc nch nct nd ndth ng ngth nk nn nst nt nth nx nz ph pp pt pth rb rc rch rd "
    U"rf rg rk rl rld rm rmth rn rnt rp rr rsh rst rt rth rtz sc sh sk sm sp ss st tch th thm tt tz wd wf "
    U"wk wl wn wt wth xt xth zz";

}  // namespace

const char* expansion_of(std::u32string_view word, std::span<const Expansion> table) {
  const auto found =
      std::ranges::find_if(table, [&](const Expansion& row) { return is_among(word, row.written); });
  return found == table.end() ? nullptr : found->spoken;
}

bool opens_sentence(std::u32string_view word) { return is_upper(at(word, 0)) && is_among(word, kOpeners); }

bool follows_name(const Cursor& cursor) {
  const std::u32string_view word = cursor.previous_word();
  return is_upper(at(word, 0)) && !opens_sentence(word);
}

bool surely_ends_sentence(Cursor cursor) {
  while (is_any_of(cursor.peek(), U"\"')]”’")) ++cursor.position;
  if (cursor.at_end()) return true;
  if (!cursor.take(' ')) return false;
  while (is_any_of(cursor.peek(), U"\"'(“‘")) ++cursor.position;
  const std::u32string_view word = cursor.take_letters();
  const bool is_initial = word.size() == 1 && cursor.peek() == '.';
  return opens_sentence(word) && !is_initial;
}

void take_inner_dot(Cursor& cursor) {
  Cursor after = cursor;
  if (!after.take('.') || after.peek() == '.') return;
  if (after.peek() == ')' || (!is_upper(after.next_visible()) && !surely_ends_sentence(after)))
    cursor = after;
}

bool is_pronounceable(std::u32string_view letters) {
  const std::size_t first = std::min(letters.find_first_of(U"aeiou"), letters.find('y', 1));
  if (first == std::u32string_view::npos) return false;
  const std::u32string_view onset = letters.substr(0, first);
  std::u32string_view coda = letters.substr(letters.find_last_of(U"aeiouy") + 1);
  if (coda.ends_with('s') && !coda.ends_with(U"ss")) coda.remove_suffix(1);
  return (onset.size() <= 1 || is_among(onset, kOnsets)) && (coda.size() <= 1 || is_among(coda, kCodas));
}

std::string letter_names(std::u32string_view letters) {
  std::u32string names;
  for (const char32_t letter : letters) {
    if (!names.empty()) names += ' ';
    names += uppercase(letter) == 'A' ? kLetterA : uppercase(letter);
  }
  return to_utf8(names);
}

bool is_in_capitals(std::u32string_view word) { return !word.empty() && std::ranges::all_of(word, is_upper); }

bool is_between(const std::string& digits, int least, int most) {
  return !digits.empty() && digits.size() <= 2 && std::stoi(digits) >= least && std::stoi(digits) <= most;
}

}  // namespace tacodca::text::english
