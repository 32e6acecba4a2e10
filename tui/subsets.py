"""Filters whose members come from outside the documents, such as what a branch has touched."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from ..model.errors import Refusal
from ..review.filters import Narrowing
from ..workspace import git, settings
from ..workspace.registry import Project
from .overlays import Choice

if TYPE_CHECKING:
    from .criteria_tab import CriteriaTab

Finder = Callable[[list[Project]], Narrowing]


def since(ref: str) -> tuple[str, Finder]:
    def find(projects: list[Project]) -> Narrowing:
        from ..review.changes import touched

        found = {project.root: touched(project, ref) for project in projects}
        return lambda catalog, source: found.get(catalog.project.root, {}).get(source, ())

    return "Uncommitted" if ref == "HEAD" else f"Touched since {ref}", find


class Subsets:
    def __init__(self, tab: "CriteriaTab") -> None:
        self._tab = tab
        self._finders: dict[str, Finder] = {}

    def choices(self) -> list[Choice]:
        offered = dict(pair for catalog in self._tab.catalogs[:1] for pair in _of(catalog.project))
        return [
            Choice(title, "on" * (title in self._tab.narrowings), partial(self.toggle, title, find))
            for title, find in (offered | self._finders).items()
        ]

    def toggle(self, title: str, find: Finder) -> None:
        tab = self._tab
        if tab.narrowings.pop(title, None) is None:
            tab.narrowings[title] = find([catalog.project for catalog in tab.catalogs])
            self._finders = {**self._finders, title: find}
        tab.refilter()

    def found_again(self, projects: list[Project]) -> dict[str, Narrowing]:
        """Work out afresh those that are on. One that now fails keeps its last answer."""
        found = {}
        for title, find in self._finders.items():
            with suppress(Refusal):
                if title in self._tab.narrowings:
                    found[title] = find(list(filter(self._tab.station.shows, projects)))
        return found


def _of(project: Project) -> list[tuple[str, Finder]]:
    if not git.git_folder(project.root):
        return []
    base = settings.load_node(project.root).get("since") or git.default_base(project.root)
    return [since(ref) for ref in filter(None, (base, "HEAD"))]
