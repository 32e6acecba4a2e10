"""The order in which criteria deserve attention."""

from collections.abc import Iterator

from ..model.summary import CHANGED, FLAGGED, QUEUED, Summary, marks_of
from ..workspace.catalog import Catalog
from .lookup import Located, locate_all

Shelved = tuple[Catalog, Summary]

AHEAD = (FLAGGED, CHANGED)
"""Marks that take an item out of its document and to the front, the most urgent first."""


def documents_in_order(catalogs: list[Catalog]) -> list[Shelved]:
    """Sort by riskiest queued item, then by more of them, then by project and path."""

    def rank(shelved: Shelved) -> tuple[int, int, str, str, str]:
        catalog, summary = shelved
        source = summary.source
        return summary.risk, -summary.queued, catalog.project.name, source.lower(), source

    shelved = [(catalog, summary) for catalog in catalogs for summary in catalog.summaries()]
    return sorted(shelved, key=rank)


def section_of(marks: int) -> int:
    """Give the mark that puts an item ahead, or 0."""
    return next((mark for mark in AHEAD if marks & mark), 0)


def queue_length(catalogs: list[Catalog]) -> int:
    return sum(summary.queued for catalog in catalogs for summary in catalog.summaries())


def queued(catalogs: list[Catalog]) -> Iterator[Located]:
    """Give the queue, reading a document only when its items are reached."""
    documents = documents_in_order(catalogs)
    for section in (*AHEAD, 0):
        wanted = {
            marks
            for catalog in catalogs
            for _, marks in catalog.kinds
            if marks & QUEUED and section_of(marks) == section
        }
        for catalog, summary in documents if wanted else ():
            if any(marks in wanted for _, marks in summary.kinds):
                items = locate_all(catalog.project, catalog.document(summary.source))
                yield from (item for item in items if marks_of(item.criterion) in wanted)
