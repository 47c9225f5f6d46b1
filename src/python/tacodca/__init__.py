"""Tacotron2 text to speech: load a voice and speak, or train one and judge it.

>>> speech = tacodca.load("builtin:en").speak("Good morning.")
>>> speech.save("morning.mp3")
"""

from tacodca._native import version as __version__
from tacodca._research import (
    CheckResult,
    Durations,
    Evaluation,
    TeacherForced,
    align,
    check,
    evaluate,
    init,
    teacher_force,
)
from tacodca._speech import Cue, Mark, Speech, SpeechWarning, Word
from tacodca._training import TrainingError, TrainResult, export, train
from tacodca._voice import Voice, load

__all__ = [
    "CheckResult",
    "Cue",
    "Durations",
    "Evaluation",
    "Mark",
    "Speech",
    "SpeechWarning",
    "TeacherForced",
    "TrainResult",
    "TrainingError",
    "Voice",
    "Word",
    "__version__",
    "align",
    "check",
    "evaluate",
    "export",
    "init",
    "load",
    "teacher_force",
    "train",
]
