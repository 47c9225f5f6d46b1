#include <utility>

#include "text/english/amounts.h"
#include "text/english/readers.h"
#include "text/english/vocabulary.h"
#include "text/number_words.h"

namespace tacodca::text::english {
namespace {

struct Currency {
  std::u32string_view signs;
  const char* one;
  const char* many;
  const char* one_hundredth = nullptr;  ///< Null where there is no such coin.
  const char* hundredths = nullptr;
};

constexpr Currency kCurrencies[] = {
    {U"$", "dollar", "dollars", "cent", "cents"},
    {U"US$ USD", "U S dollar", "U S dollars", "cent", "cents"},
    {U"C$ CA$ CAD", "Canadian dollar", "Canadian dollars", "cent", "cents"},
    {U"A$ AU$ AUD", "Australian dollar", "Australian dollars", "cent", "cents"},
    {U"NZ$ NZD", "New Zealand dollar", "New Zealand dollars", "cent", "cents"},
    {U"HK$ HKD", "Hong Kong dollar", "Hong Kong dollars", "cent", "cents"},
    {U"£ GBP", "pound", "pounds", "penny", "pence"},
    {U"€ EUR", "euro", "euros", "cent", "cents"},
    {U"₹ INR Rs", "rupee", "rupees", "paisa", "paise"},
    {U"₽ RUB", "ruble", "rubles", "kopek", "kopeks"},
    {U"CHF", "Swiss franc", "Swiss francs"},
    {U"R$ BRL", "real", "reais"},
    {U"¥ JPY", "yen", "yen"},
    {U"CNY RMB", "yuan", "yuan"},
    {U"₩ KRW", "won", "won"},
    {U"₺", "lira", "lira"},
    {U"₪", "shekel", "shekels"},
    {U"₴", "hryvnia", "hryvnias"},
    {U"₦", "naira", "naira"},
    {U"₱", "peso", "pesos"},
    {U"₿ BTC", "bitcoin", "bitcoins"}};

const Currency* take_currency(Cursor& cursor) {
  if (is_lower(cursor.peek())) return nullptr;
  Cursor ahead = cursor;
  if (ahead.take_letters().empty() && !ahead.at_end()) {
    ++ahead.position;
  } else {
    ahead.take('$');
  }
  const std::u32string_view sign = cursor.text.substr(cursor.position, ahead.position - cursor.position);
  for (const Currency& currency : kCurrencies) {
    if (sign == U" " || !is_among(sign, currency.signs)) continue;
    cursor = ahead;
    return &currency;
  }
  return nullptr;
}

std::string money_words(Number number, const std::string& scale, const Currency& currency) {
  if (!scale.empty()) return amount_words(number) + scale + ' ' + currency.many;
  const auto is_zero = [](const std::string& digits) {
    return digits.find_first_not_of('0') == std::string::npos;
  };
  std::string coins;
  if (currency.hundredths != nullptr && !number.decimals.empty() && number.decimals.size() <= 2) {
    const std::string count = (std::exchange(number.decimals, "") + '0').substr(0, 2);
    if (!is_zero(count)) {
      coins = cardinal_words(count) + ' ' + (count == "01" ? currency.one_hundredth : currency.hundredths);
    }
    if (is_zero(number.whole) && !coins.empty()) return coins;
    if (number.whole.empty()) number.whole = "0";
  }
  const std::string notes = amount_words(number) + ' ' + (number.is_one() ? currency.one : currency.many);
  return coins.empty() ? notes : notes + ", " + coins;
}

/// The rest of "$4-5 million" after its 4, with the currency said once.
Reading read_upper_bound(Cursor& cursor, const Number& lower, const std::string& lower_scale,
                         const Currency& currency) {
  Cursor ahead = cursor;
  const bool has_hyphen = ahead.take('-');
  if (!has_hyphen && !ahead.take(U" to ") && !ahead.take(U" - ")) return std::nullopt;
  const Currency* again = take_currency(ahead);
  if ((again != nullptr && again != &currency) || !at_number(ahead)) return std::nullopt;
  const Number upper = take_number(ahead);
  const std::string scale = take_scale(ahead, true);
  // "$5 to 10 people" is no range, and "$5-$10" is well read as two sums.
  if (scale.empty() && (!has_hyphen || again != nullptr)) return std::nullopt;
  if (!lower_scale.empty() && again != nullptr) return std::nullopt;
  cursor = ahead;
  const bool has_coins = scale.empty() && !lower.decimals.empty();
  return (has_coins ? money_words(lower, "", currency) : amount_words(lower) + lower_scale) + " to " +
         money_words(upper, scale, currency);
}

Reading read_sum_before_currency(Cursor& cursor) {
  Cursor ahead = cursor;
  const Number number = take_number(ahead);
  const std::string scale = take_scale(ahead, true);
  ahead.take(' ');
  const Currency* currency = take_currency(ahead);
  if (currency == nullptr || is_digit(ahead.next_visible())) return std::nullopt;
  cursor = ahead;
  return money_words(number, scale, *currency) + take_rate(cursor);
}

}  // namespace

Reading read_money(Cursor& cursor) {
  if (at_number(cursor)) return read_sum_before_currency(cursor);
  Cursor ahead = cursor;
  const Currency* currency = take_currency(ahead);
  if (currency == nullptr) return std::nullopt;
  const Cursor after_sign = ahead;
  if (cursor.next_word() == U"Rs") ahead.take('.');
  ahead.take(' ');
  if (!at_number(ahead)) {
    if (is_letter(cursor.peek())) return std::nullopt;
    cursor = after_sign;
    return currency->one;
  }
  cursor = ahead;
  const Number number = take_number(cursor);
  const std::string scale = take_scale(cursor, true);
  const Reading range = read_upper_bound(cursor, number, scale, *currency);
  const std::string words = range ? *range : money_words(number, scale, *currency);
  cursor.take_word(U" " + to_utf32(currency->many));  // "$5 million dollars"
  return words + take_rate(cursor);
}

}  // namespace tacodca::text::english
