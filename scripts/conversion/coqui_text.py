"""Coqui's symbols and cleaners, in tacodca's terms."""

from __future__ import annotations

import string
from pathlib import Path
from typing import Any

from conversion.files import ConversionError

ENGLISH_CLEANERS = ("english_cleaners", "phoneme_cleaners")
NASAL = "\u0303"  # Among the defaults only in later versions of Coqui.
# What Coqui uses where a configuration names no symbols.
DEFAULT_SYMBOLS = {
    **dict.fromkeys(("pad", "eos", "bos", "blank"), True),
    "characters": string.ascii_letters,
    "phonemes": (
        "abcdefhijklmnopqrstuvwxyzæçðøħŋœǀǁǂǃɐɑɒɓɔɕɖɗɘəɚɛɜɞɟɠɡɢɣɤɥɦɧɨɪɫɬɭɮɯɰɱɲɳɴɵɶɸɹ"  # noqa: RUF001
        "ɺɻɽɾʀʁʂʃʄʈʉʊʋʌʍʎʏʐʑʒʔʕʘʙʛʜʝʟʡʢʲˈˌːˑ˞\u0303βθχᵻⱱ"  # noqa: RUF001
    ),
    "punctuations": "!'(),-.:;? ",
}


def symbol_rows(config: dict[str, Any], path: Path, rows: int) -> dict[str, int]:
    """Each symbol's row of the embedding. Padding, blanks and the marks of a text's ends are left out."""
    table: dict[str, Any] = config.get("characters") or DEFAULT_SYMBOLS
    letters = list((config.get("use_phonemes") and table.get("phonemes")) or table["characters"])
    if table.get("is_unique", True):
        letters = list(dict.fromkeys(letters))
    if table.get("is_sorted", True):
        letters.sort()
    marks = sum(bool(table.get(mark)) for mark in ("pad", "eos", "bos", "blank"))
    symbols = letters + list(table.get("punctuations") or "")
    if table is DEFAULT_SYMBOLS and NASAL in symbols and marks + len(symbols) == rows + 1:
        symbols.remove(NASAL)
    if marks + len(symbols) != rows:
        raise ConversionError(
            f'{path}: "characters" has {marks + len(symbols)} symbols and the model {rows}; '
            "give the config.json that it was trained with"
        )
    return {symbol: row for row, symbol in enumerate(symbols, start=marks)}


def text_setup(config: dict[str, Any], symbols: list[str], espeak: bool) -> dict[str, Any]:
    """As a voice file stores it."""
    cleaner = config.get("text_cleaner")
    source, language = "characters", "en" if cleaner in ENGLISH_CLEANERS else "und"
    if config.get("use_phonemes"):
        # Coqui takes espeak-ng where no phonemiser is named.
        source = "espeak" if espeak or config.get("phonemizer") in (None, "", "espeak") else "phones"
        language = config.get("phoneme_language") or language
    return {
        "version": 1,
        "input": source,
        "language": language,
        "phone_split": "characters",
        "normalize": cleaner in ENGLISH_CLEANERS,
        "lowercase": cleaner not in (None, "", "no_cleaners"),
        "drop_unknown": True,
        "lexicon": [],
        "symbols": symbols,
    }
