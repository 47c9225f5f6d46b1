"""`tacodca record` without a browser: its script, its verdicts, its folder and its guards."""

import fcntl
import json
import math
import random
import shutil
import signal
import subprocess
import time
import unittest
import urllib.parse

from record.recording import BRIEFLY, RATE, Studio, rows, spoken, wav
from support.program import ROOT, ProgramTest, checkpoints, command, steps_logged, wait_until

LINES = ["The kettle is on the stove.", "Is it raining in the café?", '"Come in," she said.']


class Requests(ProgramTest):
    clips = 6

    def studio(self, *words, folder=None):
        studio = Studio(folder or self.out, *words)
        self.addCleanup(studio.kill)
        return studio

    def ready(self, *words):
        """A studio with consent, and its script."""
        studio = self.studio(*words)
        return studio, studio.json("/consent")["script"]

    def script_of(self, name, content, *words):
        file = self.folder / name
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        studio = self.studio("--script", file, *words)
        script = studio.json("/state")["script"]
        studio.kill()
        return script

    def test_our_script_has_questions_and_none_of_the_test_sentences(self):
        script = self.ready()[1]
        self.assertEqual(len(set(script)), 200)
        self.assertGreater(sum(sentence.endswith("?") for sentence in script), 40)
        tests = [file.read_text().splitlines() for file in ROOT.glob("recipes/*-sentences.txt")]
        self.assertTrue(tests)
        self.assertEqual(set(script) & set().union(*tests), set())

    def test_each_next_sentence_has_the_most_new_pairs(self):
        chance = random.Random(1)
        lines = {"".join(chance.choices("abdeiklmnostu", k=chance.randint(3, 12))) for _ in range(120)}
        # Finnish is read by its letters.
        script = self.script_of("random.txt", "\n".join(sorted(lines)), "--set", "text.language=fi")
        self.assertEqual(sorted(script), sorted(lines))
        pairs, covered, rounds = [set(zip(f" {line}", f"{line} ")) for line in script], set(), 1
        for index, own in enumerate(pairs):
            if all(later <= covered for later in pairs[index:]):
                covered, rounds = set(), rounds + 1
            self.assertEqual(len(own - covered), max(len(later - covered) for later in pairs[index:]))
            covered |= own
        self.assertGreater(rounds, 1)

    def test_a_script_is_read_as_people_save_it(self):
        for name, content, *words in (
            ("list.txt", "\n".join(LINES + LINES[:1] + ["", "* * *"])),
            ("notepad.txt", "\r\n".join(LINES).encode("utf-16")),
            ("old.txt", "\r\n".join(LINES).encode("cp1252"), "--encoding", "windows-1252"),
            ("wrapped.txt", 'The kettle is on the\nstove. Is it raining in\nthe café? "Come in," she said.'),
            ("piper.txt", "".join(f"{number}\t{line}\n" for number, line in enumerate(LINES))),
            ("metadata.csv", "".join(f"a{number}|{line}\n" for number, line in enumerate(LINES))),
            ("notes.md", f"# {LINES[0]}\n\n- Is it *raining* in the [café](a.html)?\n- {LINES[2]}"),
            ("page.html", "<!doctype html>" + "".join(f"<p>{line}" for line in LINES)),
        ):
            with self.subTest(name):
                self.assertCountEqual(self.script_of(name, content, *words), LINES)
        self.assertCountEqual(self.script_of("open.txt", "Go. Be quick\nStop"), ["Go.", "Be quick", "Stop"])
        self.assertCountEqual(
            self.script_of("bare.txt", "lights on\nlights off"), ["lights on", "lights off"]
        )
        self.assertCountEqual(self.ready()[1], ["lights on", "lights off"], "the folder keeps its script")

    def test_what_cannot_work_is_refused_before_a_folder_is_made(self):
        script = self.folder / "bad.txt"
        for content, expected in (
            (b"...\n", "no words"),
            (b"caf\xe9", "--encoding"),
            (b"a " * 2**21, "bad.txt"),
        ):
            script.write_bytes(content)
            self.assertIn(expected, self.refusal(command("record", self.out, "--script", script)))
        self.assertIn("train.stepz", self.refusal(command("record", self.out, stepz=1)))
        self.assertFalse(self.out.exists())
        self.assertIn(
            "new or empty folder", self.refusal(command("record", self.folder / "tones", "--port", 0))
        )
        self.studio()
        self.assertIn("another `tacodca record`", self.refusal(command("record", self.out, "--port", 0)))

    def test_each_fault_of_a_take_is_named(self):
        studio, (text, other, *_) = self.ready()
        speech = spoken(text)
        room = studio.json("/room", wav(after=2))
        peak = max(range(RATE, len(speech)), key=speech.__getitem__)
        for faults, sound in (
            (["silent"], wav()),
            (["clipped"], wav(speech, gain=12)),
            (["quiet"], wav(speech, gain=0.02, noise=0)),
            (["cut_off"], wav(speech[:peak], after=0)),
            (["new_noise"], wav(speech, noise=500)),
            (["mismatch"], wav(spoken(other))),
        ):
            with self.subTest(faults):
                take = studio.send(text, sound, room_db=room["level_db"])
                self.assertEqual(take["faults"][:1], faults)
                self.assertFalse(take["kept"])
        self.assertEqual(rows(self.out), [])
        noisy_room = studio.json("/room", wav(noise=500, after=2))
        take = studio.send(text, wav(speech, noise=500), room_db=noisy_room["level_db"])
        self.assertEqual((take["faults"], take["kept"]), (["noise"], True))
        self.assertEqual(studio.send(text, wav(speech))["faults"], [])
        self.assertEqual(studio.send(other, wav(spoken(other), gain=0.25, noise=2))["faults"], ["quiet"])

    @unittest.skipUnless(shutil.which("espeak-ng"), "other languages' phones need espeak-ng")
    def test_other_words_are_noticed_in_another_language(self):
        lines = ["Ich möchte heute über die Brücke gehen.", "Der kleine Hund schläft unter dem Tisch."]
        script, sound = self.folder / "german.txt", self.folder / "german.wav"
        script.write_text("\n".join(lines))
        studio = self.ready("--script", script, "--set", "text.language=de")[0]
        subprocess.run(["espeak-ng", "-v", "de", "-w", sound, lines[0]], check=True)
        self.assertNotIn("mismatch", studio.send(lines[0], sound.read_bytes())["faults"])
        self.assertIn("mismatch", studio.send(lines[1], sound.read_bytes())["faults"])

    def test_the_room_is_judged(self):
        studio = self.studio()
        hum = [500 * math.sin(2 * math.pi * 100 * index / RATE) for index in range(3 * RATE)]
        for verdict, sound in (
            ("quiet", wav(after=2)),
            ("noisy", wav(after=2, noise=500)),
            ("hum", wav(hum, before=0, after=0)),
            ("dead", wav(after=2, noise=0)),
        ):
            self.assertEqual(studio.json("/room", sound)["verdict"], verdict)

    def test_no_take_is_lost_and_a_corrected_row_stays(self):
        studio, (text, other, *_) = self.ready()
        sounds = [wav(spoken(text)), wav(spoken(text)), wav(spoken(text), gain=12)]
        first, second, clipped = (studio.send(text, sound)["id"] for sound in sounds)
        self.assertEqual(rows(self.out), [[second, text]])
        self.assertEqual(studio.send(text, sounds[2])["id"], clipped, "a take that is sent twice is one take")
        for take, sound in zip((first, second, clipped), sounds):
            self.assertEqual((self.out / "wavs" / f"{take}.wav").read_bytes(), sound)
            self.assertEqual(studio.ask("/sound", {"take": take}), (200, sound))
        studio.json("/keep", {"take": first, "kept": True})
        self.assertEqual(rows(self.out), [[first, text]])

        (self.out / "metadata.csv").write_bytes(f'\ufeff{first},"Well, as I said it."\r\n'.encode())
        last = studio.send(other, wav(spoken(other)))["id"]
        self.assertEqual(rows(self.out), [[first, "Well, as I said it."], [last, other]])
        studio.json("/keep", {"take": last, "kept": False})
        self.assertEqual(rows(self.out), [[first, "Well, as I said it."]])

    def test_only_its_own_page_can_drive_it_and_no_request_names_a_file(self):
        studio = self.studio()
        text = studio.json("/state")["script"][0]
        take, sound = "/take?" + urllib.parse.urlencode({"text": text}), wav(spoken(text))
        self.assertEqual(studio.ask(take, sound)[0], 403, "there is no consent yet")
        self.assertEqual(studio.ask("/consent", Origin="http://127.0.0.1:1")[0], 403)
        self.assertEqual(studio.ask("/consent", Host="rebound.example")[0], 403)
        self.assertEqual(studio.ask("/consent", Content_Type="text/plain")[0], 415)
        self.assertEqual(studio.ask("/consent", method="GET")[0], 405)
        self.assertFalse(studio.json("/state")["consent"])
        studio.json("/consent")
        for status, path, body, headers in (
            (404, "/metadata.csv", None, {}),
            (404, "/sound", {"take": "../recording"}, {}),
            (404, "/voice", {"voice": ".."}, {}),
            (400, "/speak", {"voice": "1", "text": "a" * 1001}, {}),
            (409, "/train", None, {}),
            (409, take + "&folder=/elsewhere", sound, {}),
            (413, take, b"", {"Content_Length": str(2**25 + 1)}),
            (422, "/take?text=Something+else.", sound, {}),
            (422, take, b"not a sound", {}),
            (422, take, sound[: len(sound) // 2], {}),
            (422, take, wav(after=36, noise=0), {}),
        ):
            self.assertEqual(studio.ask(path, body, **headers)[0], status, path)
        self.assertEqual(sorted(file.name for file in self.out.iterdir()), ["metadata.csv", "recording.json"])

    def test_training_saves_when_the_server_dies_and_a_later_voice_keeps_the_earlier(self):
        endless = [*BRIEFLY[2:], "--set", "train.steps=150"]
        studio, script = self.ready(*endless)
        script.sort(key=len)
        for text in script[:10]:
            self.assertTrue(studio.send(text, wav(spoken(text)))["kept"], text)
        run = self.out / "voices" / "1" / "run"
        for end in (signal.SIGKILL, signal.SIGTERM):
            before = steps_logged(run)
            studio.json("/train")
            wait_until(lambda before=before: steps_logged(run) > before, studio.process)
            studio.process.send_signal(end)
            self.assertEqual(studio.process.wait(), 0 if end == signal.SIGTERM else -end)
            studio = self.studio(*endless)
            wait_until(
                lambda: checkpoints(run)[-1].stem == f"step-{steps_logged(run):09}" and is_unlocked(run),
                studio.process,
            )
            self.assertTrue(studio.json("/state")["training"]["resumes"])
        self.assertLess(steps_logged(run), 150)
        studio.kill()

        studio, files = self.studio(*BRIEFLY), []
        for text in script[10:12]:
            studio.send(text, wav(spoken(text)))
            self.assertEqual(self.train(studio)["training"]["error"], "")
            files.append(studio.ask("/voice", {"voice": str(2 + len(files))})[1])
        voices = studio.json("/state")["voices"]
        self.assertEqual([(voice["number"], voice["takes"]) for voice in voices], [("3", 12), ("2", 11)])
        self.assertEqual(studio.ask("/voice", {"voice": "2"}), (200, files[0]))
        self.assertNotEqual(*files)

        for sound in (self.out / "wavs").iterdir():
            sound.unlink()
        self.assertIn("no audio", self.train(studio)["training"]["error"])

    def train(self, studio):
        studio.json("/train")
        wait_until(
            lambda: time.sleep(0.2) or not studio.json("/state")["training"]["running"], studio.process
        )
        return studio.json("/state")

    def test_a_newer_or_damaged_folder_is_left_alone(self):
        self.studio().kill()
        index = self.out / "recording.json"
        for content, expected in ((json.dumps({"version": 2}), "newer"), ("{", "damaged")):
            index.write_text(content)
            self.assertIn(expected, self.refusal(command("record", self.out, "--port", 0)))
            self.assertEqual(index.read_text(), content)


def is_unlocked(run):
    with open(run / ".lock") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
    return True
