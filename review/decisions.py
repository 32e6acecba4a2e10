"""What each role can do to an item. A key and a verb both end here, and each act is one write."""

import re
import time
from collections.abc import Callable
from contextlib import nullcontext
from typing import NamedTuple

from ..model.criterion import Criterion, Document
from ..model.errors import Refusal, UsageError
from ..model.limits import NOTE_BYTES
from ..model.state import (
    ACCEPTED,
    ARCHITECT,
    DERIVED,
    LOOK_NOW,
    REVIEW,
    VERIFIED,
    Note,
    State,
)
from ..model.text import counted
from ..workspace import git, journal
from ..workspace.catalog import Catalog
from ..writers.files import folder_lock
from ..writers.restate import restate
from .identifiers import next_id
from .lookup import Located

_COMMIT = re.compile(r"[\w.+/-]{1,64}", re.ASCII)
_AUTHOR = re.compile(r"[^:<>]{1,80}")


class Outcome(NamedTuple):
    """An item after an act, the criterion as it was before, and anything worth a remark."""

    item: Located
    before: Criterion
    warning: str | None = None

    @property
    def changed(self) -> bool:
        return self.before.state != self.item.criterion.state

    def __str__(self) -> str:
        """Say what changed."""
        was, now = self.before, self.item.criterion
        changes = ["ID given"] if now.id != was.id else []
        if now.status != was.status:
            changes.append(f"{was.status or 'untracked'} → {now.status or 'untracked'}")
        elif now.values != was.values:
            changes.append(f"{now.status} again")
        if retired := sum(note not in now.notes for note in was.notes):
            changes.append(f"{counted(retired, 'note')} retired")
        if len(now.notes) > len(was.notes) - retired:
            changes.append("note added")
        changes += [f"@{flag} cleared" for flag in was.flags if flag not in now.flags]
        changes += [f"@{flag} raised" for flag in now.flags if flag not in was.flags]
        return f"{self.item.name}: {', '.join(changes) or 'nothing to change'}"


def today() -> str:
    return time.strftime("%Y-%m-%d", time.gmtime())


def compose(text: str, author: str) -> Note:
    """Make a dated note, or refuse one that could not be kept."""
    text = text.replace("\r\n", "\n").strip()
    author = " ".join(author.split())
    if not text:
        raise Refusal("the note is blank; write something in it")
    if len(text.encode("utf-8", "replace")) > NOTE_BYTES:
        raise Refusal(f"the note is over the {NOTE_BYTES >> 10} KB limit; link to the long part")
    if not (_AUTHOR.fullmatch(author) and author.isprintable()):
        raise UsageError("an author is a short name without `:`, `<` or `>`; change --as")
    return Note(f"{author} {today()}", text)


def accept(item: Located, note: Note | None = None) -> Outcome:
    return _decide(item, "accept", {"status": ACCEPTED}, note)


def verify(item: Located, note: Note | None = None, commit: str | None = None) -> Outcome:
    root, warning = item.project.root, None
    if commit is None:
        commit = git.short_head(root)
        if commit is None:
            raise Refusal(f"{root} has no git commit to verify against; name one with --commit")
        if git.is_dirty(root):
            warning = f"the tree has uncommitted changes, so what was watched may not be {commit}"
    elif not _COMMIT.fullmatch(commit):
        raise UsageError(f"--commit takes a commit such as 3f2a9c1, not {commit!r}")
    values = {"status": VERIFIED, "verified": today(), "commit": commit}
    return _decide(item, "verify", values, note)._replace(warning=warning)


def reject(item: Located, note: Note | None = None) -> Outcome:
    return _decide(item, "reject", {"status": DERIVED}, note)


def write_note(item: Located, note: Note) -> Outcome:
    return apply(item, ARCHITECT, "note", lambda now: _answered(now.state, note))


def close_discussion(item: Located) -> Outcome:
    """The architect's "mark handled". It retires the notes that they have seen, and no others."""

    def closed(now: Criterion) -> State:
        if now.notes != item.criterion.notes:
            raise Refusal(f"{now.place}: the discussion has moved on; read it again")
        return State(now.state.without(LOOK_NOW, REVIEW).tags)

    return apply(item, ARCHITECT, "close", closed)


def set_flag(item: Located, role: str, flag: str, raised: bool) -> Outcome:
    def flagged(now: Criterion) -> State:
        return now.state.raising(flag) if raised else now.state.without(flag)

    return apply(item, role, "flag" if raised else "unflag", flagged)


def apply(
    item: Located, role: str, act: str, change: Callable[[Criterion], State], track: bool = False
) -> Outcome:
    """Write what `change` makes of the item as it is now. With `track` it also gets an ID."""
    project = item.project
    naming = track and not item.criterion.id
    taken = ""

    def wanted(now: Criterion, document: Document) -> State:
        state = change(now)
        return state.with_id(next_id(now, document, taken)) if track and not now.id else state

    # IDs are unique across the project, so the whole of it is held while one is chosen.
    with folder_lock(project.root) if naming else nullcontext():
        if naming:
            scopes = {project, project._replace(only=())}
            taken = "\n".join(Catalog.open(scope).all_keys() for scope in scopes)
        done = restate(item.path, item.criterion.source, item.target, wanted)
    if done.old_bytes != done.new_bytes:
        journal.record_write(project.root, role, act, done, was=item.key, twin=item.twin)
    return Outcome(item._replace(criterion=done.after, key=done.key), done.before)


def _decide(item: Located, act: str, values: dict[str, str], note: Note | None) -> Outcome:
    def decided(now: Criterion) -> State:
        state = now.state
        for name, value in values.items():
            state = state.with_value(name, value)
        if note is None and now.notes != item.criterion.notes:
            return state  # A question that arrived this instant keeps its flag until it is read.
        return _answered(state, note)

    return apply(item, ARCHITECT, act, decided, track=True)


def _answered(state: State, note: Note | None) -> State:
    return state.with_note(note).raising(REVIEW) if note else state.without(LOOK_NOW)
