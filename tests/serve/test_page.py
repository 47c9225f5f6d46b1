"""The page at /, in Chromium."""

import functools
import http.server
import json
import threading

from serve.serving import LONG, RATE, SPEECH, TEXT, ServerTest
from support.browser import PageTest


class Page(ServerTest, PageTest):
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
            self.look(f"serve-{screen}")

    def test_text_stays_text_and_a_refusal_is_shown(self):
        self.visit(self.server.url)
        self.speak("<b>bold</b> <img src=x>")
        self.assertEqual(self.status(), "")
        self.assertIn("<b>bold</b>", self.browser.each("figcaption", "e.innerText")[0])
        self.assertEqual(self.browser.each("b, img", "1"), [])
        self.speak("a" * 20001)
        self.assertIn("--max-characters", self.status())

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
