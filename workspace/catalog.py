"""What a project holds right now: its documents, checked against the index on every call."""

import marshal
import zlib
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from ..model.criterion import CHECKS, Document
from ..model.errors import Problem
from ..model.summary import Row, Summary
from .discovery import Discovery, Found, Signature
from .index import Entry, Index
from .reading import read_document, read_entries, read_entry
from .registry import Project
from .sidecars import with_sidecars

_SAVED_AT_ONCE = 500


class Catalog:
    """A snapshot. Refreshing gives a new one, so one thread may read while another refreshes."""

    def __init__(
        self,
        project: Project,
        entries: dict[str, Entry],
        found: Found,
        memos: dict[str, Any],
        detailed: bool,
    ) -> None:
        self.project = project
        self.entries = entries
        self.folders, self.result_folders = found.folders, found.result_folders
        self._found, self._memos, self._detailed = found, memos, detailed
        self._rows: dict[str, tuple[bytes, list[Row]]] = {}

    @classmethod
    def open(cls, project: Project, detailed: bool = False) -> "Catalog":
        """`detailed` also loads every row and the filter's text."""
        entries, memos = _index_of(project).load(detailed)
        return cls(project, entries, Found({}, [], [], []), memos, detailed).refreshed()

    def refreshed(self) -> "Catalog":
        """Look at every file's signature, and read those that may have changed."""
        project, known = self.project, self.entries
        discovery = Discovery(project, self._memos.get("folders"))
        found = discovery.scan()
        if project.shelf == CHECKS:
            found = with_sidecars(project.root, found, whole=not project.only)
        stale = {
            source: signature
            for source, signature in found.files.items()
            if source not in known or known[source].signature != signature
        }
        fresh = {entry.summary.source: entry for entry in self._read_and_save(stale)}
        entries = {source: fresh.get(source) or known[source] for source in found.files}
        memos = {**self._memos, "folders": discovery.contents}
        gone = known.keys() - entries.keys()
        if not project.only and (gone or discovery.contents != self._memos.get("folders", {})):
            _index_of(project).save((), gone, {"folders": discovery.contents})
        return self._successor(entries, found, memos)

    def with_reread(self, source: str) -> "Catalog":
        """Take in our own write without looking at anything else."""
        entries = {**self.entries, source: read_entry(self.project, source, None)}
        return self._successor(entries, self._found, self._memos)

    def is_same_reading(self, other: "Catalog") -> bool:
        return (
            self.project == other.project
            and self._found.problems == other._found.problems
            and len(self.entries) == len(other.entries)
            and all(entry is other.entries.get(source) for source, entry in self.entries.items())
        )

    @property
    def is_missing(self) -> bool:
        return any(problem.rule == "missing-root" for problem in self._found.problems)

    def summaries(self) -> list[Summary]:
        return [entry.summary for entry in self.entries.values()]

    def document(self, source: str) -> Document:
        return read_document(self.project, source)

    def rows(self, source: str) -> list[Row]:
        """Give a document's rows. The catalog must be detailed."""
        packed = self.entries[source].rows
        if source not in self._rows or self._rows[source][0] is not packed:
            self._rows[source] = packed, list(map(Row._make, marshal.loads(packed)))
        return self._rows[source][1]

    def sources_holding(self, key: str) -> list[str]:
        key = key.lower()
        return [
            summary.source
            for summary in self.summaries()
            if key in summary.keys and key in summary.keys.split("\n")
        ]

    def all_keys(self) -> str:
        """Give every key in lower case, one to a line."""
        return "\n".join(summary.keys for summary in self.summaries() if summary.keys)

    @cached_property
    def kinds(self) -> Counter[tuple[str, int]]:
        """Count the criteria by label and marks."""
        total: dict[tuple[str, int], int] = {}
        for summary in self.summaries():
            for kind, count in summary.kinds.items():
                total[kind] = total.get(kind, 0) + count
        return Counter(total)

    @cached_property
    def problems(self) -> list[Problem]:
        within = (problem for summary in self.summaries() for problem in summary.problems)
        return sorted([*self._found.problems, *within, *self._duplicates()])

    def _duplicates(self) -> Iterator[Problem]:
        repeated = self._repeated_keys()
        places: dict[str, list[tuple[str, int, str]]] = {}
        for summary in self.summaries() if repeated else ():
            if not repeated.isdisjoint(summary.keys.split("\n")):
                for key, line in self._keys_and_lines(summary.source):
                    if key.lower() in repeated:
                        places.setdefault(key.lower(), []).append((summary.source, line, key))
        for first, *others in places.values():
            for source, line, key in others:
                remedy = f"{key} is also at {first[0]}:{first[1]}; give one of them a new ID"
                yield Problem(source, line, "duplicate-id", remedy)

    def _keys_and_lines(self, source: str) -> list[tuple[str, int]]:
        if self._detailed:
            return [(row.key, row.line) for row in self.rows(source)]
        return [(item.id or "", item.line) for item in self.document(source).criteria]

    def _repeated_keys(self) -> set[str]:
        """Most edits change no key, so the answer is remembered by a checksum of them all."""
        text = self.all_keys()
        data = text.encode("utf-8", "replace")
        checksum = (len(data), zlib.crc32(data), zlib.adler32(data))
        remembered, repeated = self._memos.get("repeated", (None, set()))
        if remembered != checksum:
            keys = text.split("\n")
            repeated = set()
            if len(set(keys)) < len(keys):
                repeated = {key for key, count in Counter(keys).items() if count > 1}
            self._memos["repeated"] = checksum, repeated
            if len(self.entries) > _SAVED_AT_ONCE // 10 and not self.project.only:
                _index_of(self.project).save((), (), {"repeated": (checksum, repeated)})
        return repeated

    def _read_and_save(self, stale: dict[str, Signature]) -> Iterator[Entry]:
        unsaved: list[Entry] = []
        for entry in read_entries(self.project, stale) if stale else ():
            if entry.signature:
                unsaved.append(entry)
            if len(unsaved) == _SAVED_AT_ONCE:
                _index_of(self.project).save(unsaved, (), {})
                unsaved = []
            yield entry if self._detailed else Entry(entry.signature, entry.summary)
        if unsaved:
            _index_of(self.project).save(unsaved, (), {})

    def _successor(
        self, entries: dict[str, Entry], found: Found, memos: dict[str, Any]
    ) -> "Catalog":
        successor = Catalog(self.project, entries, found, memos, self._detailed)
        successor._rows = dict(self._rows)
        return successor


def _index_of(project: Project) -> Index:
    return Index(project.root, project.shelf)
