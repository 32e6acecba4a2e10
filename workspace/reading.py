"""Reading documents from disk: one whole, or many into index entries, on every core."""

import marshal
import os
import sys
import time
from collections.abc import Iterator

from ..model.criterion import CHECKS, Document
from ..model.summary import rows_of, search_text, summarise
from ..writers.files import describe, read_file
from .discovery import Signature, is_settled
from .index import Entry, pack, unpack
from .registry import Project
from .sidecars import with_state

_BYTES_WORTH_A_PROCESS = 150_000
_MOST_PROCESSES = 8


def read_document(project: Project, source: str) -> Document:
    """Parse a file as it is now. One that cannot be read comes back as a problem."""
    from ..parsers.documents import parse_bytes, unreadable

    try:
        document = parse_bytes(source, read_file(project.path(source)), project.shelf)
    except OSError as error:
        return unreadable(source, describe(error))
    return with_state(project.root, document) if project.shelf == CHECKS else document


def read_entry(project: Project, source: str, signature: Signature | None) -> Entry:
    settled = signature is not None and is_settled(signature, time.time_ns())
    document = read_document(project, source)
    # Whether a file can be read depends on who asks, which no signature shows.
    reusable = settled and not any(problem.rule == "unreadable" for problem in document.problems)
    rows = rows_of(document)
    return Entry(
        signature if reusable else None,
        summarise(document, rows),
        marshal.dumps([tuple(row) for row in rows]),
        search_text(document).encode("utf-8", "replace"),
    )


def read_entries(project: Project, files: dict[str, Signature]) -> Iterator[Entry]:
    work = list(files.items())
    count = _process_count(sum(signature[0] for signature in files.values()), len(work))
    if count > 1:
        from ..parsers import documents  # noqa: F401  Loaded once here, not once in each child.
    shares = [work[start::count] for start in range(count)]
    children = [_start_child(project, share) for share in shares[1:]]
    for source, signature in shares[0]:
        yield read_entry(project, source, signature)
    for share, child in zip(shares[1:], children, strict=True):
        done = 0
        for entry in _collect(*child) if child else ():
            done += 1
            yield entry
        for source, signature in share[done:]:
            yield read_entry(project, source, signature)


def _process_count(size: int, files: int) -> int:
    threading = sys.modules.get("threading")
    if threading and threading.active_count() > 1:
        return 1  # A forked child could inherit a lock that another thread holds.
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return max(1, min(cores, files, _MOST_PROCESSES, size // _BYTES_WORTH_A_PROCESS))


def _start_child(project: Project, share: list[tuple[str, Signature]]) -> tuple[int, int] | None:
    reader, writer = os.pipe()
    try:
        child = os.fork()
    except OSError:
        child = None
    if child == 0:
        try:
            os.close(reader)
            # All is read before any is sent: the parent is busy, and a full pipe would stall us.
            records = [marshal.dumps(pack(read_entry(project, *file))) for file in share]
            with open(writer, "wb") as pipe:
                pipe.writelines(len(record).to_bytes(4) + record for record in records)
        finally:
            os._exit(0)
    os.close(writer)
    if child is None:
        os.close(reader)
        return None
    return child, reader


def _collect(child: int, reader: int) -> Iterator[Entry]:
    with open(reader, "rb") as pipe:
        while size := int.from_bytes(pipe.read(4)):
            record = pipe.read(size)
            if len(record) == size:
                yield unpack(*marshal.loads(record))
    os.waitpid(child, 0)
