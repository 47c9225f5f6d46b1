"""Coqui's symbols and cleaners, in tacodca's terms."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from conversion.files import ConversionError

ENGLISH_CLEANERS = ("english_cleaners", "phoneme_cleaners")


def symbol_rows(config: dict[str, Any], path: Path, rows: int) -> dict[str, int]:
    """Each symbol's row of the embedding. Padding, blanks and the marks of a text's ends are left out."""
    table = config.get("characters")
    if not table:
        raise ConversionError(
            f'{path}: it has no "characters"; give the config.json that training wrote beside the checkpoint'
        )
    letters = list((config.get("use_phonemes") and table.get("phonemes")) or table["characters"])
    if table.get("is_unique", True):
        letters = list(dict.fromkeys(letters))
    if table.get("is_sorted", True):
        letters.sort()
    marks = sum(bool(table.get(mark)) for mark in ("pad", "eos", "bos", "blank"))
    symbols = letters + list(table.get("punctuations") or "")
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
        source = "espeak" if espeak or config.get("phonemizer") == "espeak" else "phones"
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
