#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace tacodca::text {

inline constexpr std::size_t kMaxSpelledDigits = 18;

/// ICU's words for the numbers of one language. Any thread may use it.
class Spellout {
 public:
  /// Null where ICU cannot spell the language's numbers. Each is made once, and lasts.
  static const Spellout* of(std::string_view language);

  /// Spells a whole number of at most kMaxSpelledDigits digits. `form` is one of `forms()`.
  std::u32string spell(std::string_view digits, const std::string& form) const;
  /// Spells a number with a decimal sign. ICU takes a double, so 15 digits in all are exact.
  std::u32string spell_decimal(const std::string& whole, const std::string& decimals) const;

  /// Adds to `words`, which say `number`, the name of a unit such as "unit/kilometer" or "currency/EUR", in
  /// the form and the place that the number calls for. `number` has a point for its decimal sign.
  std::u32string with_unit(const std::u32string& words, const std::string& number,
                           std::string_view unit) const;

  /// ICU's rule sets without their prefix: "numbering", "cardinal-feminine", "ordinal-masculine"...
  const std::vector<std::string>& forms() const { return forms_; }
  bool has(std::string_view form) const;

  const std::string& language() const { return language_; }
  char32_t decimal_sign() const { return decimal_sign_; }
  char32_t group_sign() const { return group_sign_; }

  explicit Spellout(const std::string& locale);
  ~Spellout();

 private:
  struct Formats;

  std::string locale_;
  std::string language_;
  std::vector<std::string> forms_;
  char32_t decimal_sign_ = '.';
  char32_t group_sign_ = ',';
  std::unique_ptr<Formats> formats_;
};

}  // namespace tacodca::text
