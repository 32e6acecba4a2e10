"""Past versions of a project's documents, from one `git log` and one `git cat-file`."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from ..model.limits import DOCUMENT_BYTES
from . import git

MOST_COMMITS = 500
_RAW = ("--raw", "-z", "--no-abbrev", "--no-renames", "--relative")


class Edit(NamedTuple):
    """What a commit did to a file: its blob in each parent, and its blob afterwards."""

    source: str
    old: tuple[str, ...]
    new: str


class Commit(NamedTuple):
    name: str
    time: int
    author: str
    edits: list[Edit]


def commits(root: str, source: str) -> list[Commit]:
    """Give the latest commits to any document, children first. A merge has only its own edits."""
    output = git.run(
        root,
        *("log", *_RAW, "-c", "--root", "--date-order", f"--max-count={MOST_COMMITS}"),
        *("--no-show-signature", "--no-color", "--encoding=UTF-8", "--format=%H %at %aN"),
        *("HEAD", "--", *_documents(source)),
    )
    found: list[Commit] = []
    for entry in _entries(output):
        if isinstance(entry, str):
            name, time, author = entry.split(" ", 2)
            found.append(Commit(name[:7], int(time or 0), author, []))
        else:
            found[-1].edits.append(entry)
    return found


def uncommitted(root: str, source: str) -> list[Edit]:
    output = git.run(root, "diff-index", *_RAW, "HEAD", "--", *_documents(source))
    return [entry for entry in _entries(output) if isinstance(entry, Edit)]


def _documents(source: str) -> list[str]:
    return [":(icase)*.md", ":(icase)*.feature", f":(literal){source}"]


def _entries(output: bytes | None) -> Iterator[str | Edit]:
    fields = iter(os.fsdecode(output or b"").split("\0"))
    for field in fields:
        field = field.lstrip("\n")
        if parents := len(field) - len(field.lstrip(":")):
            *old, new = field.split()[parents + 1 : -1]
            yield Edit(next(fields), tuple(old), new)
        elif field:
            yield field


def distance(root: str, commit: str) -> tuple[int, int] | None:
    """Count the commits that only `commit` has, and that only HEAD has. None if it is unknown."""
    if not re.fullmatch(r"\w[\w.+/-]{0,63}", commit, re.ASCII) or ".." in commit:
        return None
    # A branch moves, so it cannot say what was watched. Only a hash or a tag can.
    name = commit if re.fullmatch(r"[0-9a-fA-F]{4,}", commit) else f"refs/tags/{commit}"
    counts = git.text(root, "rev-list", "--left-right", "--count", f"{name}^0...HEAD", "--")
    if not counts:
        return None
    theirs, ours = counts.split()
    return int(theirs), int(ours)


class Blobs:
    """Reads objects on demand. Without git, every object is missing."""

    def __init__(self, root: str) -> None:
        from subprocess import DEVNULL, PIPE, Popen

        self._process: Popen[bytes] | None = None
        with suppress(OSError, ValueError):
            self._process = Popen(
                ["git", "--no-optional-locks", "cat-file", "--batch"],
                cwd=root,
                env={**os.environ, "GIT_NO_LAZY_FETCH": "1"},
                stdin=PIPE,
                stdout=PIPE,
                stderr=DEVNULL,
                bufsize=-1,
            )

    def read(self, name: str) -> bytes:
        """Give a blob by hash or as `REVISION:./PATH`, or no bytes if there is none to give."""
        process = self._process
        if not (process and process.stdin and process.stdout) or "\n" in name:
            return b""
        try:
            process.stdin.write(os.fsencode(name) + b"\n")
            process.stdin.flush()
            header = re.fullmatch(rb"[0-9a-f]+ (\w+) (\d+)\n", process.stdout.readline())
            if not header:
                return b""
            size = int(header[2])
            if header[1] == b"blob" and size <= DOCUMENT_BYTES:
                return process.stdout.read(size + 1)[:size]
            for start in range(0, size + 1, 1 << 20):
                process.stdout.read(min(1 << 20, size + 1 - start))
        except OSError:
            pass  # git has gone, as it does at once outside a repository.
        return b""

    def close(self) -> None:
        if self._process:
            with suppress(OSError):
                self._process.communicate()
