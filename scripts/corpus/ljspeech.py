#!/usr/bin/env python3
"""Download the LJ Speech Dataset (Keith Ito and Linda Johnson; public domain, 2.7 GB) from its publisher.

An interrupted download goes on where it stopped.
"""

from __future__ import annotations

import argparse
import hashlib
import http.client
import shutil
import tarfile
import urllib.error
import urllib.request
from pathlib import Path, PurePosixPath

import common

URL = "https://data.keithito.com/data/speech/LJSpeech-1.1.tar.bz2"
SHA256 = "be1a30453f28eb8dd26af4101ae40cbf2c50413b1bb21936cbcdc6fae3de8aa5"
CHUNK_BYTES = 1 << 20
NOTE_EVERY_CHUNKS = 100


def download(url: str, archive: Path) -> None:
    have = archive.stat().st_size if archive.exists() else 0
    request = urllib.request.Request(url, headers={"Range": f"bytes={have}-", "User-Agent": "tacodca"})
    try:
        with urllib.request.urlopen(request, timeout=60) as response:
            resumed = response.status == http.client.PARTIAL_CONTENT
            with archive.open("ab" if resumed else "wb") as file:
                for count, chunk in enumerate(iter(lambda: response.read(CHUNK_BYTES), b"")):
                    file.write(chunk)
                    if count % NOTE_EVERY_CHUNKS == 0:
                        common.note(f"Downloaded {file.tell() / 1e6:.0f} MB")
            if response.length:
                raise http.client.IncompleteRead(b"", response.length)
    except (OSError, http.client.HTTPException) as error:
        if getattr(error, "code", None) != http.client.REQUESTED_RANGE_NOT_SATISFIABLE:  # It is all here.
            raise common.CorpusError(f"cannot download {url} ({error}); run this again to go on") from None


def verify(archive: Path, sha256: str) -> None:
    digest = hashlib.sha256()
    with archive.open("rb") as file:
        while chunk := file.read(CHUNK_BYTES):
            digest.update(chunk)
    if digest.hexdigest() != sha256:
        archive.unlink()
        raise common.CorpusError("the download has the wrong checksum, and was removed; run this again")


def unpack(archive: Path, corpus: Path) -> None:
    """Copies plain files out of the archive's one top folder. Links and paths that leave it are refused."""
    common.note("Unpacking")
    with tarfile.open(archive, "r|*") as tar:
        for member in tar:
            path = PurePosixPath(member.name)
            if member.isdir():
                continue
            content = tar.extractfile(member) if member.isfile() else None
            if not content or path.is_absolute() or ".." in path.parts or len(path.parts) < 2:
                raise common.CorpusError(
                    f"{archive} holds {member.name!r}, which is no plain file in the corpus"
                )
            target = corpus.joinpath(*path.parts[1:])
            target.parent.mkdir(parents=True, exist_ok=True)
            with target.open("wb") as file:
                shutil.copyfileobj(content, file)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="the folder to make")
    parser.add_argument("--url", default=URL, help="of a mirror")
    parser.add_argument("--sha256", default=SHA256)
    args = parser.parse_args()
    archive = args.out.with_name(f"{args.out.name}.download")

    def fill(corpus: Path, _scratch: Path) -> None:
        download(args.url, archive)
        verify(archive, args.sha256)
        unpack(archive, corpus)

    if not (args.out / "metadata.csv").is_file():  # A copy unpacked by hand will do.
        common.make_corpus(args.out, "ljspeech.py", fill)
        archive.unlink()


if __name__ == "__main__":
    common.run_script(main)
