"""The record of each write to a checkout, one JSON object to a line, in the user's state folder."""

import json
import os
import time
import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ..model.state import Note, State
from ..writers.restate import Restated
from . import locations

Record = dict[str, Any]
_BLOCK = 1 << 16


def path_of(root: str) -> str:
    return os.path.join(locations.state_folder(root), "journal.jsonl")


def record_write(root: str, role: str, act: str, change: Restated, **more: Any) -> None:
    append(
        root,
        {
            "role": role,
            "act": act,
            "source": change.after.source,
            "key": change.key,
            "fingerprint": change.after.fingerprint,
            "wording": change.after.wording,
            "before": change.before.state,
            "after": change.after.state,
            "reverse": _reverse_patch(change.old_bytes, change.new_bytes),
            **more,
        },
    )


def append(root: str, record: Record) -> None:
    """Add a record. The document is already written, so a failure here must not look like one."""
    stamp = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    line = json.dumps({"id": os.urandom(6).hex(), "time": stamp, **record})
    with suppress(OSError):
        os.makedirs(locations.state_folder(root), 0o700, exist_ok=True)
        with open(path_of(root), "ab", buffering=0) as file:
            # One write, so records never interleave. The leading break ends any torn record.
            file.write(f"\n{line}".encode())


def newest_first(root: str, containing: str = "") -> Iterator[Record]:
    """Read backwards, as far as the caller goes on. `containing` skips other records quickly."""
    wanted = json.dumps(containing)[1:-1].lower().encode()
    for line in _lines_backwards(root):
        if wanted in line.lower():
            with suppress(ValueError):
                if isinstance(record := json.loads(line), dict):
                    yield record


def state_of(stored: list[Any]) -> State:
    return State(tuple(stored[0]), tuple(map(Note._make, stored[1])))


def checksum(data: bytes) -> str:
    return f"{len(data)}:{zlib.crc32(data):08x}{zlib.adler32(data):08x}"


def _lines_backwards(root: str) -> Iterator[bytes]:
    with suppress(OSError), open(path_of(root), "rb") as file:
        position, partial = file.seek(0, os.SEEK_END), b""
        while position:
            size = min(_BLOCK, position)
            position = file.seek(position - size)
            partial, *lines = (file.read(size) + partial).split(b"\n")
            yield from reversed(lines)
        yield partial


def _reverse_patch(old: bytes, new: bytes) -> Record:
    """Say which bytes to put back, and the checksum of the file that they fit."""
    start = _common_length(old, new)
    tail = _common_length(old[start:][::-1], new[start:][::-1])
    restored = old[start : len(old) - tail].decode("latin-1")
    return {"fits": checksum(new), "start": start, "end": len(new) - tail, "bytes": restored}


def _common_length(one: bytes, other: bytes) -> int:
    low, high = 0, min(len(one), len(other))
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if one[low:middle] == other[low:middle] else (low, middle - 1)
    return low
