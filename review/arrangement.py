"""The workstation's list of criteria: which, in what order, and under which headings."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from ..model.summary import CHANGED, FLAGGED, WITH_AGENT, Row, Summary
from ..workspace.catalog import Catalog
from .filters import EVERYTHING, PROBLEMS, QUEUE, Narrowing, View
from .listing import Group, Heading, Listed, Listing, problem_groups
from .queue import AHEAD, Shelved, documents_in_order, section_of

_SECTIONS = {
    FLAGGED: ("LOOK NOW", "urgent"),
    CHANGED: ("CHANGED", "bad"),
    WITH_AGENT: ("WITH THE AGENT", "quiet"),
}
Kind = tuple[str, int]


class Arrangement:
    """Remembers the order of documents, so that a decision does not shuffle them under the eye."""

    def __init__(self, progress_in: Callable[[Summary], str]) -> None:
        self._progress_in = progress_in
        self._ranks: dict[tuple[str, str], int] = {}

    def forget_order(self) -> None:
        self._ranks = {}

    def listing(self, catalogs: list[Catalog], view: View, narrowings: list[Narrowing]) -> Listing:
        sections = {
            kind: section_of(kind[1]) or kind[1] & WITH_AGENT
            for catalog in catalogs
            for kind in catalog.kinds
            if view.admits(*kind)
        }
        shares: dict[int, list[_Share]] = {section: [] for section in (*AHEAD, 0, WITH_AGENT)}
        for catalog, summary in self._documents(catalogs):
            for section, share in _shares_of(catalog, summary, sections, narrowings):
                shares[section].append(share)
        groups = [
            group
            for section, within in shares.items()
            for group in self._groups(section, within, several_projects=len(catalogs) > 1)
        ]
        if view is PROBLEMS or (view in (QUEUE, EVERYTHING) and not narrowings):
            problems = [(each.project, p) for each in catalogs for p in each.problems]
            groups += problem_groups(problems)
        return Listing(groups)

    def _documents(self, catalogs: list[Catalog]) -> list[Shelved]:
        ranks, ranked = self._ranks, {}
        for catalog, summary in documents_in_order(catalogs):
            rank = ranks.setdefault((catalog.project.root, summary.source), len(ranks))
            ranked[rank] = catalog, summary
        return [ranked[rank] for rank in sorted(ranked)]

    def _groups(
        self, section: int, shares: list["_Share"], several_projects: bool
    ) -> Iterator[Group]:
        heading = None
        if section:
            title, tone = _SECTIONS[section]
            heading = Heading(title, f"{sum(share.size for share in shares):,}", tone)
        for catalog, summary, size, load in shares:
            if not section:
                title = f"{catalog.project.name}: " * several_projects + summary.title
                heading = Heading(title, self._progress_in(summary))
            yield Group(heading, catalog.project, summary.source, size, load)
            heading = None


class _Share(NamedTuple):
    """What one document contributes to one section."""

    catalog: Catalog
    summary: Summary
    size: int
    load: Callable[[], list[Listed]]


def _shares_of(
    catalog: Catalog, summary: Summary, sections: dict[Kind, int], narrowings: list[Narrowing]
) -> Iterator[tuple[int, _Share]]:
    sizes: dict[int, int] = {}
    for kind, count in summary.kinds.items():
        if (section := sections.get(kind)) is not None:
            sizes[section] = sizes.get(section, 0) + count
    rows: list[Row] | None = None
    for narrowing in narrowings if sizes else ():
        positions = narrowing(catalog, summary.source)
        if positions is None:
            continue
        if not positions:
            return
        rows = catalog.rows(summary.source) if rows is None else rows
        rows = [row for row in rows if row.position in positions]
    if rows is not None:
        placed = [sections.get(row[2:4]) for row in rows]
        sizes = {section: placed.count(section) for section in sizes}
    for section, size in sizes.items():
        if size:
            load = partial(_load, catalog, summary.source, rows, sections, section)
            yield section, _Share(catalog, summary, size, load)


def _load(
    catalog: Catalog, source: str, rows: list[Row] | None, sections: dict[Kind, int], section: int
) -> list[Listed]:
    return [
        Listed(catalog.project, source, row)
        for row in (catalog.rows(source) if rows is None else rows)
        if sections.get((row.label, row.marks)) == section
    ]
