#pragma once

// The rules of normalize_english. Each reads one kind of written form as words and moves past it, or gives
// nothing and stays. A dot is left unread where it also ends a sentence.

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "text/cursor.h"

namespace tacodca::text::english {

using Reading = std::optional<std::string>;
using Reader = Reading (*)(Cursor&);

Reading read_abbreviation(Cursor& cursor);  ///< "Dr.", "etc.", "No. 5"

Reading read_house_number(Cursor& cursor);  ///< The number of "1420 Elm Street".
Reading read_street_word(Cursor& cursor);   ///< "St.", "Ave" or "NW" in an address.
Reading read_state(Cursor& cursor);         ///< The "TX" of "Austin, TX".
Reading read_zip_code(Cursor& cursor);

Reading read_calendar_name(Cursor& cursor);  ///< "Jan" or "Tues." beside a date.
Reading read_day(Cursor& cursor);            ///< The 15 of "March 15", and "15 March".
Reading read_quarter(Cursor& cursor);        ///< "2Q22"
Reading read_numeric_date(Cursor& cursor);   ///< "2024-03-15", "3/15/2024", "15.03.2024"
/// Whether a date begins here whose day could be its month.
bool is_ambiguous_date(Cursor cursor);

Reading read_time(Cursor& cursor);  ///< "7:05 pm", "7pm", "14:30", "1:02:03"

/// "CEO" or "DVDs", unless `is_known`; not "NASA", nor a word in capitals.
Reading read_initialism(Cursor& cursor, const std::function<bool(std::u32string_view)>& is_known);
/// Whether the capitals also spell an ordinary word, as "US" does, whose entry must not be used for them.
bool is_also_a_word(std::u32string_view capitals);
Reading read_letter_a(Cursor& cursor);  ///< As in "plan A".

Reading read_money(Cursor& cursor);  ///< "$3.50", "20 €", "USD 4-5 million", "$9/mo"

/// A number, a fraction or a measure. It always succeeds at a digit.
Reading read_quantity(Cursor& cursor);

Reading read_exponent(Cursor& cursor);  ///< The raised or lowered digits of "10⁶" and "CO₂", and "^2".

/// True of "chapter" and "Part", after which a number only counts.
bool is_counted(std::u32string_view word);
Reading read_roman_numeral(Cursor& cursor);  ///< "Chapter IV", "Rameses II"

Reading read_sign(Cursor& cursor);  ///< "&", or the hyphen of "10-20".

Reading read_telephone_number(Cursor& cursor);  ///< Also card numbers, PINs and IP addresses.

Reading read_web_address(Cursor& cursor);  ///< Also mail addresses and the names of files.
Reading read_path(Cursor& cursor);         ///< "/usr/bin"

}  // namespace tacodca::text::english
