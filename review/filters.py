"""Ways to narrow what the workstation lists."""

from collections.abc import Callable, Container
from typing import NamedTuple

from ..model.check import KINDS
from ..model.state import STATUSES
from ..model.summary import (
    ASKING,
    CHANGED,
    FLAGGED,
    QUEUED,
    SEARCH_SEPARATOR,
    UNTRACKED,
    WITH_AGENT,
)
from ..workspace.catalog import Catalog
from ..workspace.recordings import MATCHED, Recording

Narrowing = Callable[[Catalog, str], Container[int] | None]
"""Gives the positions that pass in one document, or None when they all do."""


class View(NamedTuple):
    """A choice of items by their label and marks."""

    name: str
    title: str
    admits: Callable[[str, int], bool]


def _marked(name: str, title: str, mark: int) -> View:
    return View(name, title, lambda _, marks: bool(marks & mark))


def labelled(label: str) -> View:
    return View(label, label.capitalize(), lambda other, _: other == label)


QUEUE = _marked("queue", "Queue", QUEUED | WITH_AGENT)
EVERYTHING = View("all", "Everything", lambda _, __: True)
PROBLEMS = View("problems", "Problems", lambda _, __: False)
LOOKING = _marked("looknow", "LOOK NOW", FLAGGED)
WAITING = _marked("review", "With the agent", WITH_AGENT)
VIEWS = (
    QUEUE,
    EVERYTHING,
    LOOKING,
    _marked("changed", "Changed since acceptance", CHANGED),
    _marked("questions", "Needs clarification", ASKING),
    WAITING,
    _marked("untracked", "Untracked", UNTRACKED),
    *map(labelled, STATUSES),
    PROBLEMS,
)
CHECK_VIEWS = (
    EVERYTHING,
    _marked("queue", "For you", QUEUED),
    LOOKING,
    WAITING,
    *map(labelled, KINDS),
    PROBLEMS,
)


def holding_words(text: str) -> Narrowing:
    """Pass items that hold every word, in their tags, wording, notes or path."""
    words = text.lower().split()
    separator = SEARCH_SEPARATOR.encode()

    def positions(catalog: Catalog, source: str) -> Container[int] | None:
        path, search = source.lower(), catalog.entries[source].search
        needles = [word.encode("utf-8", "replace") for word in words if word not in path]
        if not needles:
            return None
        if not all(needle in search for needle in needles):
            return ()
        parts = search.split(separator)
        passing = range(len(parts))
        for needle in needles:
            passing = [position for position in passing if needle in parts[position]]
        return None if len(passing) == len(parts) else set(passing)

    return positions


RECORDING_FILTERS: dict[str, tuple[str, Callable[[Recording | None], bool]]] = {
    "any": ("Has a recording", lambda recording: recording is not None),
    "named": ("Named recording", lambda recording: bool(recording and recording.how != MATCHED)),
    "none": ("No recording", lambda recording: recording is None),
}


def with_keys(admits: Callable[[Catalog, str], bool]) -> Narrowing:
    """Pass items by their lower-case key."""

    def positions(catalog: Catalog, source: str) -> Container[int]:
        keys = catalog.entries[source].summary.keys.split("\n")
        return {position for position, key in enumerate(keys) if admits(catalog, key)}

    return positions
