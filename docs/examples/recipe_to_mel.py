"""From a recipe to a plotted alignment, and to a mel for another vocoder. It needs Matplotlib.

python recipe_to_mel.py voice.toml results "A sentence to say."
"""

import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

import tacodca

recipe, out, text = sys.argv[1], Path(sys.argv[2]), sys.argv[3]

print(tacodca.check(recipe))
run = tacodca.train(recipe, out / "run", overrides={"vocoder.steps": 0}, resume=True)
scores = tacodca.evaluate(run.folder)
print(scores)
scores.save(out / "baseline.json")  # Later runs can be held to it.

voice = tacodca.load(run.folder)
speech = voice.speak(text, sound=False)
figure, (above, below) = plt.subplots(2, figsize=(10, 8), layout="constrained")
above.imshow(speech.attention.T, origin="lower", aspect="auto", interpolation="none")
above.set(xlabel="decoder step", yticks=range(len(speech.tokens)), yticklabels=speech.tokens)
below.imshow(speech.mel, origin="lower", aspect="auto")
below.set(xlabel="frame", ylabel="mel band")
figure.savefig(out / "alignment.png")

np.save(out / "mel.npy", speech.mel)  # float32, [bands, frames]
voice.save_mel_settings(out / "mel.json")  # The vocoder must have been trained on the same settings.
