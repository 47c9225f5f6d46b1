"""A fine-tuned voice in the programs that people run it in. Its corpus is synthetic speech."""

import json
import os
import shutil
import socket
import subprocess
import unittest

import numpy as np
from support import tones
from support.exported import ExportTest, install_runtimes, read_sound
from support.program import ROOT, command, wait_until

CORPUS = (ROOT / "recipes" / "everyday-sentences.txt").read_text().splitlines()[:24]
TEXT = "We walked to the old bridge, and then it rained."


@unittest.skipUnless(os.environ.get("TACODCA_SLOW"), "the hosts are not run; scripts/test --slow runs them")
class Hosts(ExportTest):
    @classmethod
    def setUpClass(cls):
        cls.programs = install_runtimes() / "bin"
        super().setUpClass()
        corpus, recipe, cls.voice = (cls.folder / name for name in ("corpus", "voice.toml", "run"))
        cls.json(
            "synth", "builtin:en", "--text", "\n".join(CORPUS), "--speaker", "ben", "--each-line", corpus
        )
        tones.write_transcripts(corpus, {f"{line:06}": text for line, text in enumerate(CORPUS, 1)})
        cls.call(command("init", corpus, "-o", recipe))
        quick = {"steps": 30, "gradual": "[[0, 3, 2]]", "rehearsal": 0}
        cls.json("train", recipe, "-o", cls.voice, "--set", "vocoder.steps=0", **quick)
        cls.graph = cls.export(cls.voice, "voice")

    def assert_is_the_text(self, sound, *words):
        """Piper's programs raise the peak to full scale."""
        peak = abs(self.graph.in_piper(TEXT, length_scale=1 / float(words[1]) if words else 1)).max()
        self.assert_sounds_as_the_program(sound * peak, self.voice, TEXT, *words)

    def test_pipers_command_speaks_it(self):
        out = self.folder / "piper.wav"
        self.call([self.programs / "piper", "--model", self.graph.path, "--output-file", out], input=TEXT)
        self.assert_is_the_text(read_sound(out))

    def test_sherpa_onnx_speaks_it(self):
        self.assert_sounds_as_the_program(self.graph.in_sherpa(TEXT), self.voice, TEXT)

    def test_the_server_of_home_assistants_add_on_lists_and_speaks_it(self):
        from wyoming.event import Event, read_event, write_event

        address = self.folder / "wyoming"
        words = ["--voice", "voice", "--data-dir", self.folder, "--uri", f"unix://{address}"]
        wait_until(address.exists, self.start([self.programs / "python", "-m", "wyoming_piper", *words]))
        with socket.socket(socket.AF_UNIX) as client:
            client.settimeout(60)
            client.connect(str(address))
            with client.makefile("rwb") as stream:
                write_event(Event("describe"), stream)
                listed = {voice["name"]: voice for voice in read_event(stream).data["tts"][0]["voices"]}
                write_event(Event("synthesize", {"text": TEXT}), stream)
                sound = b""
                while (event := read_event(stream)).type != "audio-stop":
                    sound += event.payload or b""
        self.assertEqual(listed["voice"]["languages"], ["en"])
        self.assert_is_the_text(np.frombuffer(sound, "<i2") / 32767)

    def test_speech_dispatcher_speaks_it_at_its_rate_with_our_configuration(self):
        if not all(map(shutil.which, ("speech-dispatcher", "spd-say", "aplay"))):
            self.skipTest("speech-dispatcher is not run: apt install speech-dispatcher alsa-utils")
        home, heard, address = self.out, self.out / "heard.raw", self.folder / "speechd"
        settings, voices = home / ".config" / "speech-dispatcher", home / ".local" / "share" / "tacodca"
        for folder in (settings / "modules", voices):
            folder.mkdir(parents=True)
        for suffix in (".onnx", ".onnx.json"):
            shutil.copy(self.graph.path.with_suffix(suffix), voices)
        shutil.copy(
            ROOT / "docs" / "examples" / "speech-dispatcher.conf", settings / "modules" / "tacodca.conf"
        )
        (settings / "speechd.conf").write_text(
            'AddModule "tacodca" "sd_generic" "tacodca.conf"\nAudioOutputMethod "alsa"\n'
        )
        # This sound card is a file.
        (home / ".asoundrc").write_text(
            f"pcm.!default {{ type file slave.pcm null file {json.dumps(str(heard))} }}"
        )
        environment = {
            "HOME": str(home),
            "XDG_RUNTIME_DIR": str(home),
            "PATH": f"{self.programs}:{os.environ['PATH']}",
            "SPEECHD_ADDRESS": f"unix_socket:{address}",
        }
        words = ["speech-dispatcher", "--run-single", "--timeout", "0", "--socket-path", address]
        server = subprocess.Popen(
            words, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        self.addCleanup(server.wait)
        self.addCleanup(server.terminate)
        wait_until(address.exists, server)
        for rate, speed in ((0, 1), (100, 3)):
            subprocess.run(
                ["spd-say", "-o", "tacodca", "--wait", "--rate", str(rate), TEXT],
                env=environment,
                check=True,
                timeout=120,
            )
            self.assert_is_the_text(np.fromfile(heard, "<i2") / 32767, "--rate", speed)
