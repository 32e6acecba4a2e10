"""Reading documents from disk: one whole, or many into index entries, on every core."""

import marshal
import time
from collections.abc import Callable, Iterator

from ..model.criterion import CHECKS, Document
from ..model.summary import rows_of, search_text, summarise
from ..writers.files import describe, read_file
from .discovery import Signature, is_settled
from .index import Entry, pack, unpack
from .processes import Result, shared_among, worth_starting
from .registry import Project
from .sidecars import with_state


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
    packed = read_each(lambda source: pack(read_entry(project, source, files[source])), files)
    return (unpack(*records) for records in packed)


def read_each(read: Callable[[str], Result], files: dict[str, Signature]) -> Iterator[Result]:
    """Give what `read` makes of each file, in order. It may run in another process."""
    count = worth_starting([signature[0] for signature in files.values()])
    if count > 1:
        from ..parsers import documents  # noqa: F401  Loaded once here, not once in each child.
    return shared_among(count, read, list(files))
