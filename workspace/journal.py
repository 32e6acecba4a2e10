"""The record of each write to a checkout, one JSON object to a line, in the user's state folder."""

import json
import os
import time
import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ..model.state import Note, State
from ..writers.restate import Restated, Target
from . import locations
from .clock import timestamp

Record = dict[str, Any]
_BLOCK = 1 << 16
_IN_EVERY_WRITE = {"id", "role", "act", "batch", "source", "key"}
_TYPES = {
    **dict.fromkeys((*_IN_EVERY_WRITE, "undoes", "passes", "time", "fingerprint"), str),
    **dict.fromkeys(("before", "after", "wording", "twin"), list),
    **dict.fromkeys(("reverse", "entry"), dict),
    "at": (int, float),
}


def path_of(root: str) -> str:
    return os.path.join(locations.state_folder(root), "journal.jsonl")


def new_id() -> str:
    return os.urandom(6).hex()


def record_write(root: str, common: Record, changes: list[tuple[Target, Restated]]) -> None:
    """Record one write to one file: a record for each criterion, the last holding the way back."""
    records = [
        {
            **common,
            "source": change.after.source,
            "key": change.key,
            "was": target.key,
            "twin": target.twin,
            "shelf": target.shelf,
            "fingerprint": change.after.fingerprint,
            "wording": change.after.wording,
            "before": change.before.state,
            "after": change.after.state,
        }
        for target, change in changes
        if change.before.state != change.after.state
    ]
    if records:
        records[-1]["reverse"] = reverse_patch(changes[0][1].old_bytes, changes[0][1].new_bytes)
        append(root, *records)


def append(root: str, *records: Record) -> None:
    """The document is already written, so a failure here must not look like one."""
    stamp = timestamp()
    lines = (
        json.dumps({"id": new_id(), "time": stamp, "at": time.time(), **record})
        for record in records
    )
    with suppress(OSError):
        os.makedirs(locations.state_folder(root), 0o700, exist_ok=True)
        with open(path_of(root), "ab", buffering=0) as file:
            # One write, so records never interleave. The leading break ends any torn record.
            file.write("".join(f"\n{line}" for line in lines).encode())


def standing(root: str) -> Iterator[Record]:
    """Give the writes that have not been undone or passed over, newest first."""
    closed = set()
    for record in newest_first(root):
        if record.get("act") in ("undo", "pass-over"):
            closed.add(record.get("undoes") or record.get("passes"))
        elif record.keys() >= _IN_EVERY_WRITE and record["id"] not in closed:
            yield record


def newest_first(root: str, containing: str = "") -> Iterator[Record]:
    """Read backwards, as far as the caller goes on. `containing` skips other records quickly."""
    wanted = json.dumps(containing)[1:-1].lower().encode()
    for line in _lines_backwards(root):
        if wanted in line.lower():
            with suppress(ValueError, RecursionError):
                if _is_sound(record := json.loads(line)):
                    yield record


def _is_sound(record: Any) -> bool:
    if not isinstance(record, dict):
        return False
    return all(isinstance(record[name], _TYPES[name]) for name in record.keys() & _TYPES.keys())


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


def reversed_bytes(data: bytes, patch: Record | None) -> bytes | None:
    """Give the file as it was before a write, if nothing has changed since."""
    if not patch or patch["fits"] != checksum(data):
        return None
    return data[: patch["start"]] + patch["bytes"].encode("latin-1") + data[patch["end"] :]


def reverse_patch(old: bytes, new: bytes) -> Record:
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
