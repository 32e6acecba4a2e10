"""Finding a project's documents."""

import os
import stat
import time
from typing import NamedTuple

from ..model.errors import Problem, Refusal
from ..model.limits import NESTING
from ..writers.files import describe
from . import git
from .registry import Project
from .selection import SUFFIXES, Selection, is_passed_over
from .settings import PROJECT_FILE

SETTLING_NANOSECONDS = 2_000_000_000
"""Anything changed this recently may change again without its timestamps showing it."""

_RESULT_FOLDERS = ("test-results", "playwright-report", "reel")

Signature = tuple[int, int, int, int]
"""Size, inode, and the times of the last modification and the last change."""
Contents = tuple[Signature, list[str], list[str], list[str]]
"""A folder's signature, then the names of its folders, its documents and its links."""


class Found(NamedTuple):
    """`folders` are those entered, the ones that hold documents first."""

    files: dict[str, Signature]
    folders: list[str]
    problems: list[Problem]
    result_folders: list[str]
    """Where test runs leave their recordings."""


def signature_of(status: os.stat_result) -> Signature:
    return status.st_size, status.st_ino, status.st_mtime_ns, status.st_ctime_ns


def is_settled(signature: Signature, now: int) -> bool:
    return now - signature[3] > SETTLING_NANOSECONDS and (
        abs(now - signature[2]) > SETTLING_NANOSECONDS
    )


def is_document(project: Project, source: str) -> bool:
    """Say whether a file at this path would be read. It need not exist."""
    return Selection.of(project).reads(source)


class Discovery:
    """Walks a project. A folder whose signature is in `contents` is not listed again."""

    def __init__(self, project: Project, contents: dict[str, Contents] | None = None) -> None:
        self.project = project
        self.contents = contents or {}

    def scan(self) -> Found:
        self._now = time.time_ns()
        self._found = found = Found({}, [], [], [])
        self._remembered, self.contents = self.contents, {}
        self._prefix = self.project.root.rstrip("/") + "/"
        self._links: list[str] = []
        self._followed: set[str] = set()
        self._bare_folders: list[str] = []
        self._selection = self._select()
        for start in self.project.only or (".",):
            if os.path.isdir(self._prefix + start) or not self.project.only:
                self._walk("" if start == "." else start + "/")
            elif self._selection.takes_named(start):
                found.folders.append(os.path.dirname(self._prefix + start))
                self._add_file(start)
        direct = len(found.files)
        while self._links:
            self._follow(self._links.pop(0))
        if self._selection.sources:
            self._drop_second_names(list(found.files)[direct:])
        found.folders.extend(self._bare_folders)
        return found

    def _select(self) -> Selection:
        """Bad settings are a problem of this project, and leave its usual folders readable."""
        try:
            return Selection.of(self.project)
        except Refusal as refusal:
            reason = str(refusal).removeprefix(self._prefix + PROJECT_FILE).lstrip(": ")
            line, _, rest = reason.partition(": ")
            place, reason = (int(line), rest) if line.isdecimal() else (1, reason)
            self._found.problems.append(Problem(PROJECT_FILE, place, "unreadable", reason))
            return Selection(self.project.only)

    def _drop_second_names(self, linked: list[str]) -> None:
        """A glob may reach a file both by its real name and through a linked folder."""
        for source in linked:
            real = os.path.realpath(self._prefix + source).removeprefix(self._prefix)
            if real != source and real in self._found.files:
                del self._found.files[source]

    def _walk(self, start: str) -> None:
        waiting = [start]
        while waiting:
            folder = waiting.pop()
            try:
                _, folders, names, links = self._list(folder)
            except OSError as error:
                self._report_folder(folder, error)
                continue
            sources = self._selection.documents_in(folder, names) if names else []
            (self._found.folders if sources or not folder else self._bare_folders).append(
                (self._prefix + folder).rstrip("/") or "/"
            )
            for source in sources:
                self._add_file(source)
            if links:
                self._links += [folder + name for name in links]
            if not folders:
                continue
            self._found.result_folders.extend(
                self._prefix + folder + name for name in folders if name in _RESULT_FOLDERS
            )
            entered = self._selection.entered_in(folder, folders)
            if entered and folder.count("/") >= NESTING:
                self._report(folder, f"folders nest past {NESTING} levels here; flatten them")
            else:
                waiting += reversed(entered)

    def _list(self, folder: str) -> Contents:
        path = self._prefix + folder
        signature = signature_of(os.stat(path))
        contents = self._remembered.get(folder)
        if contents is None or contents[0] != signature:
            contents = (signature, *_read_folder(path, is_root=not folder))
        if is_settled(signature, self._now):
            self.contents[folder] = contents
        return contents

    def _add_file(self, source: str) -> None:
        try:
            self._found.files[source] = signature_of(os.stat(self._prefix + source))
        except FileNotFoundError:
            if os.path.islink(self._prefix + source):
                self._report(source, "this link leads nowhere; repair or delete it")
        except OSError as error:
            self._report(source, describe(error))

    def _follow(self, link: str) -> None:
        """Read what a link leads to, unless it is read under another name already."""
        if is_passed_over(link.rpartition("/")[2]) and not self._selection.sources:
            return
        real = os.path.realpath(self._prefix + link)
        if real in self._followed:
            return
        if os.path.isdir(real):
            inside = (real + "/").removeprefix(self._prefix)
            read_anyway = (real + "/").startswith(self._prefix) and inside in self._entered()
            leads_up = self._prefix.startswith(real.rstrip("/") + "/")
            if self._selection.may_read_below(link + "/") and not (read_anyway or leads_up):
                self._followed.add(real)
                self._walk(link + "/")
        elif self._selection.reads(link):
            self._followed.add(real)
            if real.removeprefix(self._prefix) not in self._found.files:
                self._add_file(link)
                self._found.folders.append(os.path.dirname(real))

    def _entered(self) -> set[str]:
        """Give the folders whose documents are read under their real names."""
        folders = (f"{path}/".removeprefix(self._prefix) for path in self._bare_folders)
        holding = (f"{path}/".removeprefix(self._prefix) for path in self._found.folders)
        return set(filter(self._selection.reads_all_of, (*folders, *holding)))

    def _report_folder(self, folder: str, error: OSError) -> None:
        if not folder and isinstance(error, FileNotFoundError | NotADirectoryError):
            remedy = f"{self.project.root} is missing; restore it or remove the project"
            self._found.folders.append(self.project.root)  # Watched for its return.
            self._found.problems.append(Problem(".", 1, "missing-root", remedy))
        elif not isinstance(error, FileNotFoundError) and (
            not folder or self._selection.may_read_below(folder)
        ):
            self._report(folder, describe(error))

    def _report(self, source: str, reason: str) -> None:
        self._found.problems.append(Problem(source.rstrip("/") or ".", 1, "unreadable", reason))


def _read_folder(path: str, is_root: bool) -> tuple[list[str], list[str], list[str]]:
    folders, names, links = [], [], []
    with os.scandir(path) as entries:
        for entry in entries:
            name = entry.name
            if name == ".git":
                # A worktree kept inside its clone is another checkout of the same documents.
                if not is_root and _is_worktree(entry):
                    return [], [], []
            elif entry.is_symlink():
                links.append(name)
            elif entry.is_dir():
                folders.append(name)
            elif name.lower().endswith(SUFFIXES):
                names.append(name)
    return sorted(folders), sorted(names), sorted(links)


def _is_worktree(marker: os.DirEntry[str]) -> bool:
    is_file = stat.S_ISREG(marker.stat(follow_symlinks=False).st_mode)
    return is_file and git.is_linked_worktree(os.path.dirname(marker.path))
