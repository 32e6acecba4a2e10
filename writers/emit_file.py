"""The generated file. It may run to 100 MB, so it is compared and written piece by piece."""

import os
import re
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import zip_longest
from typing import TextIO

from ..model.errors import Refusal
from .files import describe, folder_lock

_HEAD_CHARACTERS = 1 << 16
_OUR_VERSION = re.compile(
    r'(?m)^(?:export const STANDARD_VERSION =|STANDARD_VERSION: Final =)|\A\W*"standardVersion"'
)


def is_replaceable(path: str) -> bool:
    """Say whether nobody's work is there: the file is generated, empty or missing."""
    if not os.path.exists(path):
        return True
    with _opened(path) as file:
        head = file.read(_HEAD_CHARACTERS)
    return not head.strip() or bool(_OUR_VERSION.search(head))


def holds_text(path: str, pieces: Iterable[str]) -> bool:
    """Compare, passing over a byte order mark, line endings and the newlines at the end."""
    with _opened(path) as file:
        pieces = iter(pieces)
        for piece in pieces:
            if (present := file.read(len(piece))) != piece:
                return present == piece.rstrip("\n") and next(pieces, None) is None
        return not file.read().strip("\n")


def holds_code(path: str, pieces: Iterable[str]) -> bool:
    """Compare TypeScript, passing over comments and blank lines too. A piece is whole lines."""
    with _opened(path) as file:
        pairs = zip_longest(_code_lines(file), _code_lines(pieces))
        return all(present == wanted for present, wanted in pairs)


def _code_lines(pieces: Iterable[str]) -> Iterator[str]:
    for piece in pieces:
        for line in piece.replace("\u2028", "\n").replace("\u2029", "\n").split("\n"):
            if line.lstrip()[:2] not in ("", "//"):
                yield line


def _opened(path: str) -> TextIO:
    return open(path, encoding="utf-8-sig", errors="surrogateescape")


def write(path: str, pieces: Iterable[str]) -> None:
    """Replace the file atomically, through any link, and keep its mode."""
    real = os.path.realpath(path)
    folder, name = os.path.split(real)
    try:
        os.makedirs(folder, exist_ok=True)
        with folder_lock(folder):
            mode = stat.S_IMODE(os.stat(real).st_mode) if os.path.exists(real) else None
            if mode is not None and not (mode & 0o222 and os.access(real, os.W_OK)):
                remedy = "make it writable and try again"
                raise Refusal(f"{path} was not written: it is read-only; {remedy}")
            _replace(real, os.path.join(folder, f".{name[:50]}.{os.getpid()}.tmp"), pieces, mode)
    except OSError as error:
        raise Refusal(f"{path} was not written: {describe(error)}") from error


def _replace(path: str, temporary: str, pieces: Iterable[str], mode: int | None) -> None:
    try:
        with open(temporary, "xb", buffering=1 << 20) as file:
            file.writelines(piece.encode() for piece in pieces)
            file.flush()
            if mode is not None:
                with suppress(OSError):  # Some shares give every file one mode, and refuse this.
                    os.fchmod(file.fileno(), mode)
            os.fsync(file.fileno())
        os.replace(temporary, path)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(temporary)
