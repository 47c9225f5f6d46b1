"""The download script, against a server of the test's own."""

import hashlib
import http.server
import io
import sys
import tarfile
import threading

from support.program import ROOT, ProgramTest


class Publisher(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        start = int(self.headers["Range"][6:-1]) if server.honours_ranges else 0
        server.starts.append(start)
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(len(server.archive) - start))
        self.end_headers()
        self.wfile.write(server.archive[start : server.cut_at])

    def log_message(self, *_):
        pass


class Download(ProgramTest):
    clips = 6

    def setUp(self):
        super().setUp()
        self.server = http.server.HTTPServer(("127.0.0.1", 0), Publisher)
        self.server.starts, self.server.cut_at, self.server.honours_ranges = [], None, True
        threading.Thread(target=self.server.serve_forever).start()
        self.addCleanup(self.server.server_close)
        self.addCleanup(self.server.shutdown)
        self.publish()

    def publish(self, *more):
        packed = io.BytesIO()
        with tarfile.open(fileobj=packed, mode="w:bz2") as tar:
            tar.add(self.folder / "tones", "LJSpeech-1.1")
            for member in more:
                tar.addfile(member)
        self.server.archive = packed.getvalue()

    def fetch(self, status=0, sha256=None):
        words = [sys.executable, ROOT / "scripts/corpus/ljspeech.py", self.out / "corpus"]
        words += ["--url", f"http://127.0.0.1:{self.server.server_port}/a.tar.bz2"]
        words += ["--sha256", sha256 or hashlib.sha256(self.server.archive).hexdigest()]
        return self.call(words, status, env={"no_proxy": "*"}).stderr

    def interrupt_and_finish(self):
        self.server.cut_at = 5000
        self.assertIn("run this again", self.fetch(1))
        self.server.cut_at = None
        self.fetch()
        clip = "wavs/clip3.wav"
        self.assertEqual(
            (self.out / "corpus" / clip).read_bytes(), (self.folder / "tones" / clip).read_bytes()
        )

    def test_an_interrupted_download_goes_on_and_a_finished_one_is_not_repeated(self):
        self.interrupt_and_finish()
        self.fetch()
        self.assertEqual(self.server.starts, [0, 5000])
        self.assertEqual([path.name for path in self.out.iterdir()], ["corpus"])

    def test_a_server_that_ignores_ranges_starts_it_again(self):
        self.server.honours_ranges = False
        self.interrupt_and_finish()

    def test_a_wrong_checksum_leaves_nothing(self):
        self.assertIn("wrong checksum", self.fetch(1, sha256="0" * 64))
        self.assertEqual(list(self.out.iterdir()), [])

    def test_links_and_paths_that_leave_the_folder_are_refused(self):
        link = tarfile.TarInfo("LJSpeech-1.1/link")
        link.type, link.linkname = tarfile.SYMTYPE, ".."
        for member in (link, tarfile.TarInfo("LJSpeech-1.1/../../../outside")):
            self.publish(member)
            self.assertIn("no plain file", self.fetch(1))
            (self.out / "corpus.download").unlink()
            self.assertEqual(list(self.out.iterdir()), [])
