"""Reads spec-kit, Kiro and BMAD, whose criteria are untitled and stand in a list below a label."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..model.criterion import Criterion, Setting
from ..model.wording import Wording
from .clauses import is_criterion_shaped, is_unfilled, steps_in
from .inline import InlineStates, without_state
from .list_items import list_items
from .markdown import Layout
from .spec_outline import Section, paragraphs

_LABEL = re.compile(
    r"(?i)[\W\d_]{0,12}acceptance\s+(?:criteria|scenarios)\b(?:\s*\([^)]*\))?[\W_]*"
)
_BOLD_LINE = re.compile(r"(?:\*\*|__)[^*_]{1,120}(?:\*\*|__)")
_BOLD_STEP = re.compile(r"(?i)(?:\*\*|__)(given|when|then|and|but)\b")
_GENERAL_CONTEXT = re.compile(r"(?i)- (?:FR|SC|NFR)-\d|.*\[NEEDS CLARIFICATION")
_TITLE_PREFIX = re.compile(r"(?i)feature specification:\s*|requirements document$")
_STORY = re.compile(r"(?i)story \d+\.\d")


class _Found(NamedTuple):
    row: int
    last_row: int
    text: str
    details: list[str]
    boxed: bool = False


class _Block(NamedTuple):
    """Rows that may hold criteria, the story that they belong to, and that story's own words."""

    rows: list[int]
    story: Section
    context_rows: list[int]
    labelled: bool


def criteria_in(
    source: str, layout: Layout, sections: list[Section], states: InlineStates, owned: bool
) -> list[Criterion]:
    """In a file that is not in an owner's place, only what is plainly shaped as one counts."""
    title = next((section.title for section in sections if section.level == 1), "")
    feature = _TITLE_PREFIX.sub("", title) or source.rpartition("/")[0].rpartition("/")[2] or None
    is_story = bool(_STORY.match(title))
    everything = paragraphs(layout, [row for section in sections for row in section.rows])
    general = [text for text in everything if _GENERAL_CONTEXT.match(text)]
    criteria = []
    for block in _blocks(layout, sections):
        found = [each for each in _items(layout, block.rows) if not is_unfilled(each.text)]
        shaped = [
            each for each in found if is_criterion_shaped(" ".join([each.text, *each.details]))
        ]
        if block.labelled and not (owned or is_story):
            found = found if shaped and not any(each.boxed for each in found) else []
        elif not block.labelled:  # A label in another language, known by the sentences below it.
            found = found if any(each.text[:2].isupper() for each in shaped) else []
        if not found:
            continue
        own = paragraphs(layout, block.context_rows)
        texts = "\n".join(each.text.replace("**", "") for each in found)
        context = (*own, *(text for text in general if text not in own and text[-40:] not in texts))
        setting = Setting(feature, block.story.title if block.story.level > 1 else None, context)
        criteria += [_criterion(each, block.story, setting, states) for each in found]
    return criteria


def _criterion(found: _Found, story: Section, setting: Setting, states: InlineStates) -> Criterion:
    steps = steps_in(found.text)
    for detail in found.details:
        if _BOLD_STEP.match(detail.removeprefix("- ")):
            steps += steps_in(detail.removeprefix("- "), steps[-1].phase)
        else:
            steps[-1] = steps[-1]._replace(details=(*steps[-1].details, detail))
    wording = Wording(found.text, body=tuple(found.details))
    fields = {"heading": story.name, "setting": setting, "steps": tuple(steps)}
    return states.criterion(found.row, found.last_row, wording, **fields)


def _blocks(layout: Layout, sections: list[Section]) -> Iterator[_Block]:
    above: dict[int, list[int]] = {}
    for section in sections:
        parent = section.parent or section
        if _LABEL.fullmatch(section.title):
            yield _Block(section.rows, parent, parent.rows + above.get(parent.row, []), True)
        elif _LABEL.fullmatch(parent.title):
            yield _Block(section.rows, section, [], True)
        elif labelled := list(_labelled_in(layout, section)):
            yield from labelled
        elif section.level > 3 and parent.level == 3:
            yield _Block(section.rows, parent, parent.rows, False)
        elif section.title.lower() in ("story", "user story"):
            above[parent.row] = section.rows


def _labelled_in(layout: Layout, section: Section) -> Iterator[_Block]:
    """A bold label's block runs to the next bold label that has no criteria below it."""
    block: _Block | None = None
    for position, row in enumerate(section.rows):
        line = layout.lines[row].rstrip()
        if len(line) < 200 and line[:1] not in "-+ \t" and _LABEL.fullmatch(line):
            yield from [block] if block else ()
            block = _Block([], section, section.rows[: min(position, 60)], True)
        elif block and _ends_block(layout, line, section.rows[position + 1 : position + 2]):
            yield block
            block = None
        elif block:
            block.rows.append(row)
    yield from [block] if block else ()


def _ends_block(layout: Layout, line: str, following: list[int]) -> bool:
    if line.startswith("---"):
        return True
    if not _BOLD_LINE.match(line) or _BOLD_STEP.match(line):
        return False
    after = layout.lines[following[0]].lstrip("-*+0123456789.) \t") if following else ""
    return not after.lower().startswith("given")


def _items(layout: Layout, rows: list[int]) -> list[_Found]:
    """Give the top-level list items, and each run of lines that a bold Given opens."""
    items = {item.row: item for item in list_items(layout, rows)}
    margin = min((item.indent for item in items.values()), default=0)
    found: list[_Found] = []
    in_run, taken = False, -1
    for row in rows:
        if row <= taken:
            continue
        item, adjacent = items.get(row), row == taken + 1
        text = item.text.strip() if item else without_state(layout.lines[row]).strip()
        opener = _BOLD_STEP.match(text)
        keyword = opener[1].lower() if opener else ""
        carries_on = (
            bool(found) and _carries_on(found[-1], keyword) and not (item and item.numbered)
        )
        taken = item.last_row if item else row
        if item and found and (item.indent > margin or carries_on or (in_run and not keyword)):
            found[-1].details.append("- " + text)
        elif item or (keyword and not carries_on):
            found.append(_Found(row, taken, text, [], bool(item and item.mark)))
            in_run = item is None
        elif in_run and (carries_on or adjacent) and not found[-1].details:
            found[-1] = found[-1]._replace(last_row=row, text=f"{found[-1].text} {text}")
        elif found and (carries_on or adjacent or layout.lines[row][:1].isspace()):
            found[-1].details.append(text)
    return found


def _carries_on(found: _Found, keyword: str) -> bool:
    """Say whether a line with this keyword belongs to the criterion above it."""
    if keyword == "when":
        return "then" not in (found.details[-1] if found.details else found.text[-400:]).lower()
    return keyword in ("then", "and", "but")
