"""Taking back a role's own writes, newest first, and never over someone else's edit."""

import os
from functools import partial
from itertools import islice
from typing import NamedTuple

from ..model.criterion import Criterion, Document
from ..model.errors import Refusal
from ..model.state import State
from ..model.text import counted
from ..workspace import journal
from ..workspace.journal import Record
from ..workspace.registry import Project
from ..writers.files import commit, folder_lock
from ..writers.restate import Target, restated_all

_MOST_INTERLEAVED = 1000


class Step(NamedTuple):
    """One act of one role: a record for each item that it changed, newest first."""

    project: Project
    records: list[Record]

    def __str__(self) -> str:
        first = self.records[0]
        subject = first["key"] if len(self.records) == 1 else counted(len(self.records), "item")
        return f"{first['act']} of {subject}"


class Blocked(Refusal):
    """The step cannot be undone without overwriting a later edit."""


def last_step(projects: list[Project], role: str) -> Step:
    steps = [step for project in projects if (step := _last_in(project, role))]
    if not steps:
        raise Refusal(f"the {role} has nothing to undo here")
    return max(steps, key=lambda step: step.records[0].get("at", 0))


def undo(projects: list[Project], role: str) -> Step:
    project = last_step(projects, role).project
    with folder_lock(os.path.dirname(journal.path_of(project.root))):  # One undo at a time.
        step = last_step([project], role)
        by_source: dict[str, list[Record]] = {}
        for record in step.records:
            by_source.setdefault(record["source"], []).append(record)
        for source, records in by_source.items():
            try:
                commit(project.path(source), partial(_restored, source, records))
            except Refusal as refusal:
                raise Blocked(f"the {step} cannot be undone: {refusal}") from None
            _close(project, role, "undo", "undoes", records)
    return step


def pass_over(projects: list[Project], role: str) -> Step:
    """Leave the last step as it stands, so that those before it can be reached."""
    step = last_step(projects, role)
    _close(step.project, role, "pass-over", "passes", step.records)
    return step


def _last_in(project: Project, role: str) -> Step | None:
    own = (record for record in journal.standing(project.root) if record.get("role") == role)
    newest = next(own, None)
    if newest is None:
        return None
    records = [newest]
    while more := [r for r in islice(own, _MOST_INTERLEAVED) if r["batch"] == newest["batch"]]:
        records += more
    return Step(project, records)


def _restored(source: str, records: list[Record], data: bytes) -> bytes:
    exact = journal.reversed_bytes(data, records[0].get("reverse"))
    if exact is not None:
        return exact
    if "before" not in records[0]:
        raise Refusal(f"{source} has been edited since")
    requests = [
        (Target(r["key"], None, tuple(r["twin"]), r["shelf"]), partial(_before, r)) for r in records
    ]
    return restated_all(source, data, requests)[0].new_bytes


def _before(record: Record, now: Criterion, _: Document) -> State:
    before = journal.state_of(record["before"])
    if now.state not in (before, journal.state_of(record["after"])):
        raise Refusal(f"someone has changed the tags or notes at {now.place} since")
    return before


def _close(project: Project, role: str, act: str, link: str, records: list[Record]) -> None:
    closings = (
        {"role": role, "act": act, link: r["id"], "source": r["source"], "key": r["key"]}
        for r in records
    )
    journal.append(project.root, *closings)
