"""Changing one criterion's state: find it afresh, splice, prove, and only then write."""

from collections.abc import Callable
from typing import NamedTuple

from ..model.criterion import Criterion, Document
from ..model.errors import Refusal
from ..model.state import State
from ..parsers.documents import parse_lines
from ..parsers.text import decode
from . import tag_line
from .edits import apply
from .files import commit
from .proof import flaw_in

_WRITERS = {
    "feature": tag_line.edits_for,
    "bare": tag_line.edits_for,
    "marked": tag_line.edits_for,
}


class Target(NamedTuple):
    """Which criterion is meant, by identity and never by offset."""

    key: str
    fingerprint: str | None = None
    """The wording that the caller saw. Any other is refused."""
    twin: tuple[int, int] = (0, 1)
    """Which of how many, where a document repeats an ID."""


class Restated(NamedTuple):
    """A completed change, with the criterion and the file as they were and are."""

    before: Criterion
    after: Criterion
    key: str
    old_bytes: bytes
    new_bytes: bytes


Change = Callable[[Criterion, Document], State]


def resolve(document: Document, target: Target) -> int:
    positions = document.positions_of(target.key)
    if not positions:
        raise Refusal(
            f"{document.source} does not hold {target.key} now: it was reworded or removed; "
            "read it again"
        )
    which, how_many = target.twin
    if len(positions) != how_many:
        places = ", ".join(document.criteria[position].place for position in positions)
        raise Refusal(f"{target.key} is now at {places}; name the one you mean by path:line")
    found = document.criteria[positions[which]]
    if target.fingerprint and found.fingerprint != target.fingerprint.lower():
        raise Refusal(
            f"{found.place}: {target.key} was reworded since you read it "
            f"({target.fingerprint} is now {found.fingerprint}); read it again"
        )
    return positions[which]


def restated(source: str, data: bytes, target: Target, change: Change) -> Restated:
    """Work out the new content of a file. Nothing is written."""
    try:
        text = decode(data)
    except UnicodeDecodeError:
        raise Refusal(f"{source} is not readable text; save it as UTF-8") from None
    lines = text.lines()
    before = parse_lines(source, lines)
    position = resolve(before, target)
    criterion = before.criteria[position]
    wanted = change(criterion, before)
    if wanted == criterion.state:
        return Restated(criterion, criterion, criterion.id or target.key, data, data)

    edits = _WRITERS[criterion.home.style](text, lines, criterion, wanted)
    try:
        new_data = apply(text, edits)
    except UnicodeEncodeError:
        raise Refusal(f"{source}: {text.encoding} cannot hold that; save it as UTF-8") from None
    new_text = decode(new_data)
    after = parse_lines(source, new_text.lines())
    flaw = flaw_in(before, text, after, new_text, position, wanted)
    if text.encode(text.exact) != data:
        flaw = "its bytes would not survive decoding"
    if flaw:
        hint = f"fix {before.problems[0]}" if before.problems else "make the edit by hand"
        raise Refusal(f"{criterion.place}: nothing was written, because {flaw}; {hint}")
    result = after.criteria[position]
    return Restated(criterion, result, result.id or target.key, data, new_data)


def restate(path: str, source: str, target: Target, change: Change) -> Restated:
    """Give a criterion the state that `change` asks for, in one atomic write."""
    attempts: list[Restated] = []

    def transform(data: bytes) -> bytes:
        attempts.append(restated(source, data, target, change))
        return attempts[-1].new_bytes

    commit(path, transform)
    return attempts[-1]
