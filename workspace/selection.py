"""Which paths hold scenario documents: the usual folders, plus `sources`, minus `exclude`."""

import os
from collections.abc import Iterable

from ..model.criterion import CHECKS
from ..model.errors import Refusal
from ..model.globs import Globs, fault_in
from . import settings
from .datafiles import line_of, read_text
from .registry import Project

CRITERIA_FOLDERS = ("acceptance", "ui-qa")
SUFFIXES = (".md", ".feature")

_PASSED_OVER = frozenset(
    (
        *("node_modules", "dist", "build", "bin", "obj", "test-results", "playwright-report"),
        *("__azurite__", "__azurite_test__", "__pycache__"),
    )
)


def in_criteria_folder(source: str) -> bool:
    return any(part in CRITERIA_FOLDERS for part in source.lower().split("/")[:-1])


def is_passed_over(name: str) -> bool:
    """Say whether a file or folder is read only when it is named."""
    return name.startswith(".") or name in _PASSED_OVER or name.lower() == "readme.md"


class Selection:
    """A folder is given with its final slash, and the root as the empty string."""

    def __init__(
        self, only: tuple[str, ...], sources: Iterable[str] = (), exclude: Iterable[str] = ()
    ) -> None:
        self._only = only
        self._starts = ["" if start == "." else start + "/" for start in only]
        self.sources = tuple(sources)
        self._sources, self._exclude = Globs(self.sources, is_passed_over), Globs(exclude)

    @classmethod
    def of(cls, project: Project) -> "Selection":
        chosen = settings.load_project(project.root)
        for key in ("sources", "exclude"):
            for glob in chosen.get(key, ()):
                if fault := fault_in(glob):
                    path = os.path.join(project.root, settings.PROJECT_FILE)
                    line = line_of(read_text(path) or "", key)
                    raise Refusal(f"{path}:{line}: {glob!r} in {key} {fault}")
        if project.shelf == CHECKS:  # A checklist has no fixed place.
            return cls(project.only or (".",), (), chosen.get("exclude", ()))
        return cls(project.only, chosen.get("sources", ()), chosen.get("exclude", ()))

    def reads(self, source: str) -> bool:
        folder, slash, name = source.rpartition("/")
        return source in self._only or bool(self.documents_in(folder + slash, [name]))

    def documents_in(self, folder: str, names: list[str]) -> list[str]:
        paths = []
        whole = self.reads_all_of(folder)
        if whole or self._has_sources_below(folder):
            paths = [
                folder + name
                for name in names
                if name.lower().endswith(SUFFIXES)
                and ((whole and not is_passed_over(name)) or self._sources.matches(folder + name))
            ]
        return [path for path in paths if not self._excludes(path)] if self._exclude else paths

    def reads_all_of(self, folder: str) -> bool:
        usual = bool(self._only) or in_criteria_folder(folder)
        return usual and self._is_in_plain_view(folder) and not self._excludes(folder)

    def may_read_below(self, folder: str) -> bool:
        return self.reads_all_of(folder) or self._has_sources_below(folder)

    def entered_in(self, folder: str, names: list[str]) -> list[str]:
        """Give the subfolders that are worth looking into."""
        if not (self._sources or self._exclude):
            return [f"{folder}{name}/" for name in names if not is_passed_over(name)]
        return [
            path
            for path in (f"{folder}{name}/" for name in names)
            if (self._is_in_plain_view(path) and not self._excludes(path))
            or self._has_sources_below(path)
        ]

    def unmatched_sources(self, documents: list[str]) -> list[str]:
        return [
            glob
            for glob in self.sources
            if not any(map(Globs([glob], is_passed_over).matches, documents))
        ]

    def _has_sources_below(self, folder: str) -> bool:
        return (
            bool(self._sources)
            and folder.startswith(tuple(self._starts) or "")
            and self._sources.may_match_below(folder)
            and not self._excludes(folder)
        )

    def _is_in_plain_view(self, folder: str) -> bool:
        return any(
            folder.startswith(start)
            and not any(map(is_passed_over, folder[len(start) :].split("/")))
            for start in self._starts or [""]
        )

    def _excludes(self, path: str) -> bool:
        """A folder that was named on the command line is read even if it is excluded."""
        return (
            bool(self._exclude)
            and self._exclude.matches(path)
            and not any(s and path.startswith(s) and self._exclude.matches(s) for s in self._starts)
        )
