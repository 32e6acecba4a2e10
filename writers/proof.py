"""Proof, before anything is written, that an edit did what was meant and nothing else."""

from ..model.criterion import Criterion, Document, Home
from ..model.state import State


def flaw_in(
    before: Document,
    before_lines: list[str],
    after: Document,
    after_lines: list[str],
    position: int,
    wanted: State,
) -> str | None:
    """Say what is wrong with the edited document, or None if it is exactly as intended."""
    if len(after.criteria) != len(before.criteria):
        return "the number of criteria would change"
    old, new = before.criteria[position], after.criteria[position]
    if new.state != wanted:
        return "the change would not read back"
    for index, (was, now) in enumerate(zip(before.criteria, after.criteria, strict=True)):
        if _content(was) != _content(now) or (index != position and was.state != now.state):
            return f"the criterion at line {was.line} would change"
    if _rest(before_lines, old.home) != _rest(after_lines, new.home):
        return "other text would change"
    return None


def _content(criterion: Criterion) -> Criterion:
    return criterion._replace(line=0, state=State(), home=Home(""), id=None, values={}, flags=())


def _rest(lines: list[str], home: Home) -> list[str]:
    """Give the document without one criterion's tags and notes.

    This shares no code with the writers, so that a fault in them cannot hide itself.
    """
    rest: list[str | None] = list(lines)
    touched = set()
    for span in (*home.tag_spans, *home.note_spans):
        for row in range(span.row, span.end_row + 1):
            line = rest[row] or ""
            start = span.column if row == span.row else 0
            end = span.end_column if row == span.end_row else len(line)
            rest[row] = line[:start] + " " * (end - start) + line[end:]
            touched.add(row)
    for row in touched:
        rest[row] = " ".join((rest[row] or "").replace("`", " ").lstrip(" \t>").split()) or None
    return [line for line in rest if line is not None]
