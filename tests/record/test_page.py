"""The recording page in Chromium, whose microphone is a file. With $TACODCA_SLOW it trains in full."""

import os
import wave

from record.recording import BRIEFLY, RATE, Studio, rows, spoken, wav
from support.browser import PageTest
from support.program import command, wait_until

TRAINING = [] if os.environ.get("TACODCA_SLOW") else [*BRIEFLY[2:], "--set", "train.steps=24"]
LEAD_SECONDS = 1


class Page(PageTest):
    clips = 6

    @classmethod
    def browser_flags(cls):
        return [
            "--use-fake-ui-for-media-stream",
            "--use-fake-device-for-media-stream",
            f"--use-file-for-fake-audio-capture={cls.folder / 'microphone.wav'}",
            "--disable-features=AudioServiceSandbox",
        ]

    def serve(self, port=0):
        self.studio = Studio(self.out, *TRAINING, port=port)
        self.addCleanup(self.studio.kill)

    def text(self, name):
        return self.browser.each(f"#{name}", "e.textContent")[0]

    def until_text(self, name, start):
        self.until(f"document.getElementById('{name}').textContent.startsWith('{start}')")

    def press(self, key, on=None):
        if on:
            self.browser.each(on, "e.focus()")
        code = {" ": 32, "Escape": 27, "ArrowLeft": 37, "ArrowRight": 39}[key]
        for kind in ("keyDown", "keyUp"):
            self.browser.call("Input.dispatchKeyEvent", type=kind, key=key, windowsVirtualKeyCode=code)

    def look_at_both_widths(self, name):
        for screen, width in (("phone", 360), ("laptop", 1000)):
            self.resize(width)
            self.look(f"record-{name}-{screen}")
        nodes = self.browser.call("Accessibility.getFullAXTree")["nodes"]
        for node in nodes:
            if node.get("role", {}).get("value") in (
                "button",
                "checkbox",
                "combobox",
                "textbox",
                "progressbar",
            ):
                self.assertTrue(node["ignored"] or node["name"]["value"], node)

    def begin(self):
        (self.folder / "microphone.wav").write_bytes(wav(after=5))
        self.press(" ", on="#begin")
        self.until_text("verdict", "Your room is quiet")
        self.verdict()

    def read(self, text=None, gain=1, while_recording=lambda: None, last_key=" "):
        """Says the sentence on show, unless another is given. Only the space bar is used."""
        speech = spoken(text or self.text("sentence"))
        (self.folder / "microphone.wav").write_bytes(wav(speech, gain, before=LEAD_SECONDS, after=20))
        # Chromium plays the file from its start each time that the microphone is opened.
        self.browser.each("#record", "e.dataset.seconds = 0")
        self.browser.each("#input", "e.dispatchEvent(new Event('change'))")
        self.press(" ")
        self.until(f"document.getElementById('record').dataset.seconds > {LEAD_SECONDS + len(speech) / RATE}")
        while_recording()
        self.press(last_key)

    def verdict(self):
        self.until_text("record", "Re")  # "Record" or "Retake".
        return self.text("verdict")

    def test_from_a_microphone_to_a_voice(self):
        browser = self.browser
        self.serve()
        script = self.studio.json("/state")["script"]
        spy = """const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
            navigator.mediaDevices.getUserMedia = async wish => window.stream = await open(wish);"""
        browser.call("Page.addScriptToEvaluateOnNewDocument", source=spy)
        self.visit(self.studio.url)
        self.until_text("folder", "/")
        self.look_at_both_widths("welcome")
        self.press(" ", on="#begin")
        self.assertFalse(self.studio.json("/state")["consent"])
        self.press(" ", on="#consent")
        self.begin()
        settings = browser.value("stream.getAudioTracks()[0].getSettings()")
        self.assertFalse(
            any(settings[key] for key in ("echoCancellation", "noiseSuppression", "autoGainControl"))
        )

        self.read(gain=12)
        self.assertIn("clipped", self.verdict())
        self.read(script[1])
        self.assertIn("does not sound like this sentence", self.verdict())
        self.assertEqual((self.text("sentence"), rows(self.out)), (script[0], []))
        self.look_at_both_widths("flagged")
        self.read(last_key="Escape")
        self.assertEqual(self.verdict(), "That take was cancelled.")
        for number in range(1, 5):
            self.read()
            self.assertEqual(self.verdict(), f"Sentence {number} is saved.")
        self.until("document.getElementById('player').currentTime > 0")
        with wave.open(str(self.out / "wavs" / f"{rows(self.out)[0][0]}.wav")) as sound:
            self.assertEqual((sound.getsampwidth(), sound.getframerate()), (3, settings["sampleRate"]))

        self.visit(self.studio.url)
        self.until_text("folder", "/")
        self.begin()
        self.assertEqual(self.text("place"), "Sentence 5 of 200")
        self.press("ArrowLeft")
        self.assertEqual((self.text("sentence"), self.text("record")), (script[3], "Retake"))
        self.press("ArrowRight")

        # The server dies during a take: once the page waits for it, and once the page is closed as well.
        self.read(while_recording=self.studio.kill)
        self.until_text("trouble", "The program does not answer")
        self.serve(self.studio.port)
        self.assertEqual((self.verdict(), self.text("trouble")), ("Sentence 5 is saved.", ""))
        self.read(while_recording=self.studio.kill)
        self.until_text("trouble", "The program does not answer")
        self.visit("about:blank")
        self.serve(self.studio.port)
        self.visit(self.studio.url)
        self.until_text("place", "Sentence 7")
        self.begin()
        for number in range(7, 13):
            self.read()
            self.assertEqual(self.verdict(), f"Sentence {number} is saved.")
        self.assertEqual([text for _, text in rows(self.out)], script[:12])
        self.assertEqual(len(list((self.out / "wavs").iterdir())), 14)

        self.press(" ", on="#train")
        self.until("/% done, with .* left/.test(document.getElementById('time-left').textContent)")
        self.press(" ")
        self.until_text("train", "Go on making my voice")
        self.press(" ")
        self.until_text("train", "Stop training")
        self.look_at_both_widths("training")
        while not browser.value("document.getElementById('training').hidden"):
            share = browser.value("document.getElementById('trained').value")
            self.until(f"document.getElementById('trained').value != {share}")
        self.assertEqual(self.text("outcome"), "Your voice is ready. Type something below, and listen.")

        self.enter("text", "Good morning, and welcome home.")
        self.press(" ", on="#speak")
        self.until("document.getElementById('speech').currentTime > 0")
        self.assertTrue(1 < browser.value("document.getElementById('speech').duration") < 5)
        self.look_at_both_widths("voice")
        browser.call("Page.setDownloadBehavior", behavior="allow", downloadPath=str(self.folder))
        self.press(" ", on="#download")
        voice, said = self.folder / "my-voice-1.safetensors", self.folder / "said.wav"
        wait_until(voice.exists, browser.process)
        self.call(command("synth", voice, "--text", "Good morning, and welcome home.", "-o", said))
        with wave.open(str(said)) as sound:
            seconds = sound.getnframes() / sound.getframerate()
        self.assertAlmostEqual(
            browser.value("document.getElementById('speech').duration"), seconds, delta=0.1
        )
