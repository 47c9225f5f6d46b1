"""What the base voice's synthetic speakers read: prose, dialogue, questions, commands, words and letters."""

from __future__ import annotations

import collections
import random
import re
import string
from collections.abc import Iterator
from pathlib import Path

import common

# Numbers, initials and abbreviations are left out, since a teacher and tacodca might read them differently.
PLAIN = re.compile(r"""[A-Za-z ,.?!;:'"()-]+""")
UNSAFE = re.compile(r"[A-Z]{2}|\b[A-Z]\.|\b(Mrs?|Dr|St|etc)\b|\.\S*[a-z]|(^|[ (\"])'|[(]\w?[)]|-\W*$")
LONGEST = 130  # Characters.
# How often each kind of text is drawn.
WEIGHTS = {
    "everyday": 36,
    "phrases": 9,
    "prose": 12,
    "dialogue": 13,
    "questions": 5,
    "inverted": 5,
    "asked": 18,
    "commands": 3,
    "words": 6,
    "repeats": 4,
    "letters": 2,
}
STATEMENT = re.compile(
    r"(I|you|he|she|it|we|they|there|(?:the|this|that|these|his|her|my|our) \w+) "
    r"(is|are|was|were|can|could|will|would|should|must) (?!not)([^,;:?!]+)",
    re.IGNORECASE,
)
COMMAND = re.compile(
    r"(please|don't|let's|put|take|give|keep|get|go|come|turn|stop|tell|look) ", re.IGNORECASE
)
SUBJECTS = ("I", "you", "we", "they", "the men", "he", "she", "anyone", "a child", "your friend", "the girl")
AUXILIARIES = ("did", "didn't", "can", "can't", "could", "will", "won't", "would", "shall", "should", "may")
DIGITS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")


def words_of(text: str) -> list[str]:
    return re.findall(r"[a-z']+", text.lower())


def examples_in(glosses: str) -> list[str]:
    return [example.strip() for example in re.findall(r'; "([^"\n]+)"', glosses)]


def verb_phrases(verbs: Path) -> list[str]:
    """WordNet's examples that begin with the plain form of their verb, such as "open the door"."""
    phrases = []
    for line in verbs.read_text("utf-8").splitlines():
        lemmas = line.partition("|")[0].split()
        phrases += [
            text.lower().rstrip(".!") for text in examples_in(line) if text.lower().split()[0] in lemmas
        ]
    return [phrase for phrase in phrases if re.fullmatch(r"[a-z' -]+", phrase)]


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


def inverted(statements: list[str]) -> list[str]:
    """ "Is it late?" from "it is late". Some keep their order or a full stop, so only the mark tells."""
    questions = []
    for index, (subject, verb, rest) in enumerate(
        m.groups() for m in map(STATEMENT.fullmatch, statements) if m
    ):
        subject = subject if subject == "I" else subject.lower()
        start = f"{subject} {verb}" if index % 8 == 0 else f"{verb} {subject}"
        questions.append(as_sentence(f"{start} {rest.rstrip('.')}{'.' if index % 8 == 1 else '?'}"))
    return questions


def asked(phrases: list[str]) -> list[str]:
    """So many questions that none is read twice: a voice learns a few by heart, and not why they rise."""
    generator = random.Random(0)
    texts = []
    for _ in range(20000):
        asks_which = generator.choice(["why ", "when ", "how ", "where "]) * (generator.random() < 0.2)
        subject = generator.choice(SUBJECTS)
        present = "do" if subject in SUBJECTS[:5] else "does"
        verb = generator.choice([present, present, *AUXILIARIES])
        texts.append(as_sentence(f"{asks_which}{verb} {subject} {generator.choice(phrases)}?"))
    return texts


def lists(choices: list[str], same: bool) -> list[str]:
    """Of one to nine items, which are all the same or drawn one by one."""
    generator = random.Random(len(choices))
    texts = []
    for _ in range(1000):
        count = generator.randint(1, 9)
        items = [generator.choice(choices)] * count if same else generator.choices(choices, k=count)
        texts.append(as_sentence(generator.choice([" ", ", "] if same else [", "]).join(items)))
    return texts


def collect(ljspeech: Path, book: Path, scratch: Path) -> dict[str, list[str]]:
    """By kind. A text with a word that the sources have under three times is left out, as above."""
    wordnet = common.unpack_debian_packages(["wordnet-base"], scratch) / "usr" / "share" / "wordnet"
    examples = examples_in("".join(path.read_text("utf-8") for path in sorted(wordnet.glob("data.*"))))
    dialogue = book_sentences(book)
    prose = [line.rpartition("|")[2] for line in ljspeech.read_text("utf-8-sig").splitlines()]
    counts = collections.Counter(word for text in examples + dialogue + prose for word in words_of(text))
    common_words = [word for word, _ in counts.most_common(3000) if len(word) > 1]
    kinds = {
        "everyday": [as_sentence(text) for text in examples if len(text.split()) >= 5],
        "phrases": [as_sentence(text) for text in examples if len(text.split()) < 5],
        "prose": [as_sentence(text) for text in prose if text[0].isupper()],
        "dialogue": [text for text in dialogue if "?" not in text],
        "questions": [as_sentence(text) for text in dialogue + examples if "?" in text],
        "inverted": inverted(examples),
        "asked": asked(verb_phrases(wordnet / "data.verb")),
        "commands": [as_sentence(text) for text in dialogue + examples if COMMAND.match(text)],
        "words": [as_sentence(word + "...!?"[len(word) % 5]) for word in common_words],
        "repeats": lists(common_words[:600], same=True) + lists(list(DIGITS), same=False)[:200],
    }

    test_files = (common.ROOT / "recipes").glob("*-sentences.txt")
    tests = {tuple(words_of(line)) for file in test_files for line in file.read_text("utf-8").splitlines()}

    def is_usable(text: str) -> bool:
        if tuple(words_of(text)) in tests:
            return False
        is_plain = len(text) <= LONGEST and bool(PLAIN.fullmatch(text)) and not UNSAFE.search(text)
        return is_plain and min((counts[word] for word in words_of(text)), default=0) >= 3

    usable = {kind: sorted(set(filter(is_usable, texts))) for kind, texts in kinds.items()}
    return usable | {"letters": lists(list(string.ascii_uppercase[1:]), same=False)}


def draw(kinds: dict[str, list[str]], seed: str, more_questions: float) -> Iterator[str]:
    """Endless. A quarter are two texts in a row, so that a full stop does not always end the speech."""
    generator = random.Random(seed)
    questions = ("questions", "inverted", "asked")
    weights = [WEIGHTS[kind] * (more_questions if kind in questions else 1) for kind in WEIGHTS]

    def one() -> str:
        return generator.choice(kinds[generator.choices(list(WEIGHTS), weights)[0]])

    seen = set()
    while True:
        text, second = one(), one()
        if generator.random() < 0.25 and len(text) + len(second) < LONGEST:
            join = generator.choice(["", "", "", ",", ",", ";", ":", "..."]) if text.endswith(".") else ""
            text = f"{text[:-1]}{join} {second}" if join else f"{text} {second}"
        if text not in seen:
            seen.add(text)
            yield text
