"""Several speakers in one voice. Each sounds a phone as the chord of another, so the sound says who spoke."""

import json
import random

from support import tones
from support.program import ProgramTest, command, read_lines

SWAPS = {"ann": {}, "bo": {"f": "b", "b": "f"}, "cy": {"f": "k", "k": "f"}}
TEXT = "pau j f j pau"


def add_speaker(corpus, name, clips):
    chance = random.Random(name)
    with (corpus / "metadata.csv").open("a") as metadata:
        for number in range(clips):
            phones = tones.sentence(chance, chance.randint(8, 14))
            tones.write_clip(corpus, f"{name}{number}", [SWAPS[name].get(p, p) for p in phones], chance)
            metadata.write(f"{name}{number}|{name}|{' '.join(phones)}\n")


class Speakers(ProgramTest):
    @classmethod
    def corpus_of(cls, name, **clips):
        recipe = tones.make_corpus(cls.folder / name, 0, held_out=12)
        for speaker, count in clips.items():
            add_speaker(cls.folder / name, speaker, count)
        text = recipe.read_text().replace("reference_times", "columns = ['id', 'speaker', 'text']\n# ")
        recipe.write_text(text.replace("[model]", "[model]\nmulti_speaker = true"))
        return recipe

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.voice = cls.folder / "voice"
        cls.json(
            "train", cls.corpus_of("two", ann=400, bo=40), "-o", cls.voice, steps=900, gradual="[[0, 6, 16]]"
        )

    def mel(self, voice, *options):
        self.json("synth", voice, "--text", TEXT, *options, "--mel", self.folder / "said.npy", status=(0, 3))
        return (self.folder / "said.npy").read_bytes()

    def test_each_speaker_is_heard_though_one_has_a_tenth_of_the_clips(self):
        exported = self.out / "voice.safetensors"
        self.json("export", self.voice, "-o", exported)
        for speaker, chord in (("ann", "f"), ("bo", "b")):
            files = ("-o", self.out / "said.wav", "--words", self.out / "words.json")
            self.json("synth", exported, "--text", TEXT, "--speaker", speaker, *files)
            word = json.loads((self.out / "words.json").read_text())["words"][2]
            self.assertEqual(tones.phone_heard(self.out / "said.wav", word["start"], word["end"]), chord)

    def test_each_speaker_is_scored(self):
        for scores in (
            self.json("eval", self.voice, status=(0, 1)),
            read_lines(self.voice / "evaluations.jsonl")[-1],
        ):
            self.assertEqual(set(scores["speakers"]), {"ann", "bo"})
            self.assertEqual(sum(own["clips"] for own in scores["speakers"].values()), scores["clips"])

    def test_a_missing_or_unknown_name_is_refused_with_the_list(self):
        for options in ([], ["--speaker", "cy"]):
            self.assertIn('"ann", "bo"', self.refusal(command("synth", self.voice, "--text", TEXT, *options)))

    def test_a_speaker_who_is_not_offered_teaches_but_is_neither_listed_nor_held_out(self):
        words = ["train", self.corpus_of("offered", ann=20, bo=20, cy=20), "-o", self.out, "--set"]
        self.assertIn('"di"', self.refusal(command(*words, 'model.offered_speakers=["di"]')))
        self.json(*words, 'model.offered_speakers=["ann", "cy"]', steps=1)
        self.assertEqual(set(read_lines(self.out / "evaluations.jsonl")[-1]["speakers"]), {"ann", "cy"})
        self.assertTrue(self.refusal(command("synth", self.out, "--text", TEXT)).endswith('"ann", "cy"'))

    def test_a_third_speaker_is_added_and_the_first_two_sound_as_before(self):
        shared = "encoder,prenet,attention_lstm,attention,decoder_lstm,projection,stop,postnet"
        settings = {"steps": 10, "gradual": "[[0, 6, 8]]", "freeze": shared, "weight_decay": 0}
        self.json("train", self.corpus_of("third", cy=30), "-o", self.out, "--from", self.voice, **settings)
        for speaker in ("ann", "bo"):
            self.assertEqual(
                self.mel(self.out, "--speaker", speaker), self.mel(self.voice, "--speaker", speaker)
            )
        self.assertNotEqual(self.mel(self.out, "--speaker", "cy"), self.mel(self.out, "--speaker", "ann"))

    def test_fine_tuning_on_one_unnamed_speaker_gives_a_voice_that_needs_no_name(self):
        self.json("train", self.recipe, "-o", self.out, "--from", self.voice, steps=2)
        self.assertTrue(self.mel(self.out))
        self.assertIn(
            "leave out --speaker",
            self.refusal(command("synth", self.out, "--text", TEXT, "--speaker", "ann")),
        )
