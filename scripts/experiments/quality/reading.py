"""Whether a voice keeps its place in a long text, and stops on hard ones."""

from __future__ import annotations

import difflib
import json
import statistics
from pathlib import Path

from quality import texts
from quality.errors import error_rates, longest_gaps, plain
from quality.recogniser import Recogniser
from quality.speech import Speaker

TWO_WORDS = 9  # Letters, on average.
ODD_INPUTS = 10_000
REPEATED_WORDS = ("never", "stop", "really", "seven", "buffalo")


def stops_on_hard_inputs(speaker: Speaker, out: Path) -> bool:
    inputs = texts.hard_inputs() + texts.odd_inputs(ODD_INPUTS)
    _, results = speaker.speak(inputs, out, "--no-split", "--kinds", "mel")
    cut_off = [text for text, result in zip(inputs, results) if result["stop_reason"] == "limit"]
    seconds = ", ".join(f"{result['seconds']:.2f} s" for result in results[:3])
    print(f"Kettle, 'Kettle. ' and A last {seconds}")
    print(f"{len(cut_off)} of {len(inputs)} hard and odd inputs hit the length limit {cut_off[:20] or ''}")
    return not cut_off


def counts_repeats(speaker: Speaker, recogniser: Recogniser, out: Path) -> bool:
    """Whether the recogniser hears a word as often as it is written, from once to nine times."""
    cases = [(word, count) for word in REPEATED_WORDS for count in range(1, 10)]
    sounds, _ = speaker.speak([" ".join([word] * count) + "." for word, count in cases], out)
    heard = [plain(recogniser.text(sound)) for sound in sounds]
    # By letters, as the recogniser may join the words or misspell one.
    wrong = [
        f"{word} x{count}: {text}"
        for (word, count), text in zip(cases, heard)
        if len(text.split()) != count and round(len(text.replace(" ", "")) / len(word)) != count
    ]
    print(f"{len(wrong)} of {len(cases)} repeated words are heard another number of times {wrong or ''}")
    return not wrong


def report_timestamps(recogniser: Recogniser, sound: Path) -> None:
    ours, heard = json.loads(sound.with_suffix(".json").read_text())["words"], recogniser.words(sound)
    same = difflib.SequenceMatcher(
        None, [plain(word["word"]) for word in ours], [plain(word.text) for word in heard], autojunk=False
    )
    apart = [
        1000 * abs(ours[a + n]["start"] - heard[b + n].start)
        for a, b, size in same.get_matching_blocks()
        for n in range(size)
    ]
    if len(apart) > 1:
        print(
            f"{len(apart)} words start a median of {statistics.median(apart):.0f} ms from where heard; "
            f"95% within {statistics.quantiles(apart, n=20)[-1]:.0f} ms"
        )


def reads_in_one_pass(speaker: Speaker, recogniser: Recogniser, text: str, sound: Path) -> bool:
    """With no skip, no repeat and a natural stop. The words' times are left beside the sound, as JSON."""
    options = ["--no-split", "--drop-unknown", "-o", sound, "--words", sound.with_suffix(".json")]
    result = speaker.call("synth", speaker.model, *speaker.choices(), *options, text=text)
    heard = recogniser.text(sound)
    gaps, rates = longest_gaps(text, heard), error_rates([text], [heard])
    print(f"{result}\n{len(text)} characters in one pass: WER {rates.words:.1f}, CER {rates.characters:.1f}")
    print(f"The most letters in one place heard missing and added: {gaps}")
    report_timestamps(recogniser, sound)
    in_order = result["skips"] == result["repeats"] == 0 and max(gaps) <= TWO_WORDS
    return bool(in_order and result["stop_reason"] == "stop")
