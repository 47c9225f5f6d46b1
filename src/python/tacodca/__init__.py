"""Tacotron2 text to speech: load a voice and speak, or train one.

>>> speech = tacodca.load("builtin:en").speak("Good morning.")
>>> speech.save("morning.mp3")
"""

from tacodca._native import version as __version__
from tacodca._speech import Cue, Mark, Speech, SpeechWarning, Word
from tacodca._training import TrainingError, TrainResult, export, train
from tacodca._voice import Voice, load

__all__ = [
    "Cue",
    "Mark",
    "Speech",
    "SpeechWarning",
    "TrainResult",
    "TrainingError",
    "Voice",
    "Word",
    "__version__",
    "export",
    "load",
    "train",
]
