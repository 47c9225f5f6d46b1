"""What the base voice's synthetic speakers read: prose, dialogue, everyday sentences and short phrases."""

from __future__ import annotations

import collections
import random
import re
from collections.abc import Iterator
from pathlib import Path

import common

# Numbers, initials and abbreviations are left out, since Piper and tacodca might read them differently.
PLAIN = re.compile(r"""[A-Za-z ,.?!;:'"()-]+""")
UNSAFE = re.compile(r"[A-Z]{2}|\b[A-Z]\.|\b(Mrs?|Dr|St|etc)\b|\.\S*[a-z]|(^|[ (\"])'|[(]\w?[)]|-\W*$")
LONGEST = 130  # Characters.
# How often each kind of text is drawn.
WEIGHTS = {"everyday": 42, "phrases": 12, "prose": 12, "dialogue": 18, "questions": 12, "words": 4}


def words_of(text: str) -> list[str]:
    return re.findall(r"[a-z']+", text.lower())


def wordnet_examples(scratch: Path) -> list[str]:
    root = common.unpack_debian_packages(["wordnet-base"], scratch)
    glosses = "".join(path.read_text("utf-8") for path in sorted(root.glob("usr/share/wordnet/data.*")))
    return [example.strip() for example in re.findall(r'; "([^"\n]+)"', glosses)]


def book_sentences(book: Path) -> list[str]:
    """Of the paragraphs that are dialogue. One in six keeps its quotation marks."""
    sentences = []
    for index, paragraph in enumerate(re.split(r"\n\s*\n", book.read_text("utf-8-sig"))):
        text = " ".join(paragraph.replace("_", "").split())
        if text.startswith('"'):
            sentences += re.split(
                r"(?<=[.?!])(?<!Mr\.)(?<!Mrs\.) (?=[A-Z])", text if index % 6 == 0 else text.replace('"', "")
            )
    return sentences


def as_sentence(text: str) -> str:
    return text[0].upper() + text[1:] + ("." if text[-1].isalpha() or text[-1] == ")" else "")


def collect(ljspeech: Path, book: Path, scratch: Path) -> dict[str, list[str]]:
    """By kind. A text with a word that the sources have under three times is left out, as above."""
    examples, dialogue = wordnet_examples(scratch), book_sentences(book)
    prose = [line.rpartition("|")[2] for line in ljspeech.read_text("utf-8-sig").splitlines()]
    counts = collections.Counter(word for text in examples + dialogue + prose for word in words_of(text))
    kinds = {
        "everyday": [as_sentence(text) for text in examples if len(text.split()) >= 5],
        "phrases": [as_sentence(text) for text in examples if len(text.split()) < 5],
        "prose": [as_sentence(text) for text in prose if text[0].isupper()],
        "dialogue": [text for text in dialogue if "?" not in text],
        "questions": [as_sentence(text) for text in dialogue + examples if "?" in text],
        "words": [as_sentence(word) for word, _ in counts.most_common(2000)],
    }

    def is_usable(text: str) -> bool:
        is_plain = len(text) <= LONGEST and bool(PLAIN.fullmatch(text)) and not UNSAFE.search(text)
        return is_plain and min((counts[word] for word in words_of(text)), default=0) >= 3

    return {kind: sorted(set(filter(is_usable, texts))) for kind, texts in kinds.items()}


def draw(kinds: dict[str, list[str]], seed: str) -> Iterator[str]:
    """Endless. A quarter are two texts in a row, so that a full stop does not always end the speech."""
    generator = random.Random(seed)

    def one() -> str:
        return generator.choice(kinds[generator.choices(list(WEIGHTS), list(WEIGHTS.values()))[0]])

    while True:
        text, second = one(), one()
        if generator.random() < 0.25 and len(text) + len(second) < LONGEST:
            join = generator.choice(["", "", "", ",", ",", ";", ":", "..."]) if text.endswith(".") else ""
            text = f"{text[:-1]}{join} {second}" if join else f"{text} {second}"
        yield text
