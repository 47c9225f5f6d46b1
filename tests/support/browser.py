"""Pages in Chromium. $CHROMIUM chooses it, and $TACODCA_SCREENSHOTS a folder for pictures."""

import base64
import json
import os
import runpy
import shutil
import time
import unittest
from pathlib import Path

from support.program import ROOT, ProgramTest, wait_until

CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
Browser = runpy.run_path(str(ROOT / "scripts" / "checks" / "report"))["Browser"]


@unittest.skipUnless(CHROMIUM, "the page is not run: it needs Chromium; on Debian, apt install chromium")
class PageTest(ProgramTest):
    """Each class has a `browser` that reaches loopback and no other address."""

    @classmethod
    def browser_flags(cls):
        return []

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        rules = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        cls.browser = Browser(
            CHROMIUM, cls.folder / "profile", rules, "--hide-scrollbars", *cls.browser_flags()
        )
        cls.addClassCleanup(cls.browser.close)

    def until(self, script):
        wait_until(lambda: self.browser.value(script) or time.sleep(0.05), self.browser.process)

    def resize(self, width):
        self.browser.call(
            "Emulation.setDeviceMetricsOverride", width=width, height=800, deviceScaleFactor=1, mobile=False
        )

    def visit(self, url, width=1000):
        self.resize(width)
        self.browser.value("window.left = true")
        self.browser.events.clear()
        self.browser.call("Page.navigate", url=url)
        self.until("!window.left && document.readyState == 'complete'")

    def enter(self, field, value):
        self.browser.each(
            f"#{field}", f"(e.value = {json.dumps(value)}, e.dispatchEvent(new Event('change')))"
        )

    def look(self, name):
        """The page fits its width, and has raised no error."""
        if folder := os.environ.get("TACODCA_SCREENSHOTS"):
            picture = self.browser.call("Page.captureScreenshot", captureBeyondViewport=True)["data"]
            Path(folder, f"{name}.png").write_bytes(base64.b64decode(picture))
        self.assertFalse(self.browser.value("document.documentElement.scrollWidth > innerWidth"))
        for event in self.browser.events:
            self.assertNotEqual(event["method"], "Runtime.exceptionThrown", event)
            self.assertNotEqual(event["params"].get("entry", {}).get("level"), "error", event)
