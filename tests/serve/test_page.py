"""The page at /, in Chromium. $CHROMIUM chooses it, and $TACODCA_SCREENSHOTS a folder for pictures."""

import base64
import functools
import http.server
import json
import os
import runpy
import shlex
import shutil
import threading
import unittest
from pathlib import Path

from serve.serving import LONG, RATE, SPEECH, TEXT, ServerTest
from support.program import ROOT, wait_until

CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
Browser = runpy.run_path(str(ROOT / "scripts" / "checks" / "report"))["Browser"]


@unittest.skipUnless(CHROMIUM, "the page is not run: it needs Chromium; on Debian, apt install chromium")
class Page(ServerTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        # The report's browser reaches no address at all. This one reaches loopback.
        launcher, rules = cls.folder / "chromium", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        launcher.write_text(f'#!/bin/sh\nexec {shlex.quote(CHROMIUM)} "$@" "{rules}"\n')
        launcher.chmod(0o755)
        cls.browser = Browser(str(launcher), cls.folder / "profile")
        cls.addClassCleanup(cls.browser.close)

    def until(self, script):
        wait_until(lambda: self.browser.value(script), self.browser.process)

    def visit(self, url, width=1000):
        self.browser.call(
            "Emulation.setDeviceMetricsOverride", width=width, height=800, deviceScaleFactor=1, mobile=False
        )
        self.browser.value("window.left = true")
        self.browser.events.clear()
        self.browser.call("Page.navigate", url=url)
        self.until("!window.left && document.readyState == 'complete'")

    def enter(self, field, value):
        self.browser.each(
            f"#{field}", f"(e.value = {json.dumps(value)}, e.dispatchEvent(new Event('change')))"
        )

    def speak(self, text):
        self.until("byId('voice').length > 0")
        self.enter("text", text)
        self.browser.each("#speak", "e.click()")

    def status(self):
        self.until("byId('stop').hidden")
        return self.browser.each("#status", "e.innerText")[0]

    def test_it_speaks_with_the_chosen_voice_and_shows_the_alignment(self):
        browser = self.browser
        for screen, width in (("laptop", 1000), ("phone", 375)):
            self.visit(self.server.url, width)
            self.until("byId('voice').length == 4")
            self.enter("voice", "duo/bo")
            self.enter("speed", "1.5")
            self.speak(TEXT)
            self.assertEqual(self.status(), "")
            self.until("sound.currentTime > 0")
            seconds = len(self.server.pcm(voice="duo/bo", speed=1.5)) / 2 / RATE
            self.assertAlmostEqual(browser.value("sound.duration"), seconds, delta=0.01)
            self.assertEqual(
                browser.each("figcaption", "e.innerText.trim()"), ["Good morning.", "The gate is open."]
            )
            drawn = "e.getContext('2d').getImageData(0, 0, e.width, e.height).data.some(value => value > 0)"
            self.assertEqual(browser.each("canvas", f"[e.height, {drawn}]"), [[13, True], [17, True]])

            browser.each("figure:last-child span:first-child", "(e.click(), sound.pause())")
            self.until("!document.querySelector('figure:last-child .playhead').hidden")
            self.assertEqual(browser.each(".playhead", "e.hidden"), [True, False])
            self.assertFalse(browser.value("document.documentElement.scrollWidth > innerWidth"))
            for event in browser.events:
                self.assertNotEqual(event["method"], "Runtime.exceptionThrown", event)
                self.assertNotEqual(event["params"].get("entry", {}).get("level"), "error", event)
            if folder := os.environ.get("TACODCA_SCREENSHOTS"):
                picture = browser.call("Page.captureScreenshot", captureBeyondViewport=True)["data"]
                Path(folder, f"serve-{screen}.png").write_bytes(base64.b64decode(picture))

    def test_text_stays_text_and_a_refusal_is_shown(self):
        self.visit(self.server.url)
        self.speak("<b>bold</b> <img src=x>")
        self.assertEqual(self.status(), "")
        self.assertIn("<b>bold</b>", self.browser.each("figcaption", "e.innerText")[0])
        self.assertEqual(self.browser.each("b, img", "1"), [])
        self.speak("...")
        self.assertIn("nothing to say", self.status())

    def test_stop_frees_the_work(self):
        self.visit(self.server.url)
        self.speak(LONG)
        self.until("document.querySelector('figure') != null")
        self.browser.each("#stop", "e.click()")
        self.assertEqual(self.status(), "Stopped.")
        self.server.wait_until_idle()

    def test_it_asks_for_the_key(self):
        self.visit(self.another_server("--api-key", "sesame").url)
        self.until("!byId('key-label').hidden")
        self.enter("key", "sesame")
        self.speak("Hi")
        self.assertEqual(self.status(), "")
        self.until("sound.duration > 0")

    def test_a_page_of_another_origin_cannot_make_it_speak(self):
        self.out.mkdir()
        files = functools.partial(http.server.SimpleHTTPRequestHandler, directory=self.out)
        with http.server.ThreadingHTTPServer(("127.0.0.1", 0), files) as site:
            threading.Thread(target=site.serve_forever, daemon=True).start()
            self.visit(f"http://127.0.0.1:{site.server_port}/")
            site.shutdown()
        before = self.server.get("/health")["sentences"]
        for mode, outcome in (("no-cors", "opaque"), ("cors", "blocked")):
            request = {"method": "POST", "mode": mode, "headers": {"Content-Type": "application/json"}}
            request["body"] = json.dumps({"input": "Hi"})
            sent = f"fetch('{self.server.url}{SPEECH}', {json.dumps(request)})"
            self.assertEqual(
                self.browser.value(f"{sent}.then(answer => answer.type, () => 'blocked')"), outcome
            )
        self.assertEqual(self.server.get("/health")["sentences"], before)
