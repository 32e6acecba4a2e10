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
_PLAIN_STEP = re.compile(r"(?i)(given|when|then|and|but)\b")
_NUMBER = re.compile(
    r"(?i)(\*\*|__)?(?:(?:AC|Scenario)[ #-]{0,2}\d+(?:\.\d+)*[a-z]?\b"
    r"|\d+(?:\.\d+)+(?=\.? (?-i:[A-Z]{2})))"
    r"(?:[:.]?(\*\*|__))?[\s:.)—–-]*"
)
_CAPTION = re.compile(r"(?:\*\*|__)[^*_]{1,200}(?:\*\*|__):?")
_LEADING_LABEL = re.compile(r"(?i)\*\*acceptance (?:criteria|scenarios?):?\*\*:?\s*(?=\S{2})")
_SHAPED_START = re.compile(r"(?:WHEN|IF|WHILE|WHERE|THE)\b")
_TO_BE = re.compile(r"(?i)(?:expected|unchanged) behaviou?r\b")
_GENERAL_CONTEXT = re.compile(r"(?i)- (?:FR|SC|NFR)-\d|.*\[NEEDS CLARIFICATION")
_TITLE_PREFIX = re.compile(r"(?i)feature specification:\s*|requirements document$")
_STORY = re.compile(r"(?i)story \d+\.\d")
_CONTEXT_LINES = 50_000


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
    blocks = list(_blocks(layout, sections))
    general = _abridged(general, max(_CONTEXT_LINES // max(len(blocks), 100), 10))
    criteria = []
    own_rows, own, shown = None, [], set()
    for block in blocks:
        found = _items(layout, block.rows)
        if not found and block.labelled and (owned or is_story):
            found = _prose(layout, block.rows)
        found = [each for each in found if not is_unfilled(each.text)]
        shaped = [
            each for each in found if is_criterion_shaped(" ".join([each.text, *each.details]))
        ]
        if block.labelled and not (owned or is_story):
            found = found if shaped and not any(each.boxed for each in found) else []
        elif not block.labelled:  # A label in another language, known by the sentences below it.
            found = found if any(each.text[:2].isupper() for each in shaped) else []
        if not found:
            continue
        if block.context_rows != own_rows:  # One story may have many blocks.
            own_rows, own = block.context_rows, paragraphs(layout, block.context_rows)
            shown = set(own)
        texts = "\n".join(each.text.replace("**", "") for each in found)
        context = (*own, *(each for each in general if not (each in shown or each[-40:] in texts)))
        setting = Setting(feature, block.story.title if block.story.level > 1 else None, context)
        criteria += [_criterion(each, block.story, setting, states) for each in found]
    return criteria


def _abridged(general: list[str], most: int) -> list[str]:
    """Every story repeats these, so a huge spec shows only some, its open questions first."""
    if len(general) <= most:
        return general
    kept = sorted(general, key=lambda text: "[needs clarification" not in text.lower())[:most]
    return [*kept, f"… and {len(general) - most} more requirements in this file"]


def _criterion(found: _Found, story: Section, setting: Setting, states: InlineStates) -> Criterion:
    steps = steps_in(found.text)
    below: dict[int, list[str]] = {}
    for detail in found.details:
        if _keyword_of(detail.removeprefix("- ")):
            steps += steps_in(detail.removeprefix("- "), steps[-1].phase)
        else:
            below.setdefault(len(steps) - 1, []).append(detail)
    for number, details in below.items():
        steps[number] = steps[number]._replace(details=tuple(details))
    wording = Wording(found.text, body=tuple(found.details))
    fields = {"heading": story.name, "setting": setting, "steps": tuple(steps)}
    return states.criterion(found.row, found.last_row, wording, **fields)


def _blocks(layout: Layout, sections: list[Section]) -> Iterator[_Block]:
    above: dict[int, list[int]] = {}
    is_bugfix = any(section.title.lower() == "bug analysis" for section in sections)
    for section in sections:
        parent = section.parent or section
        if _LABEL.fullmatch(section.title) or (is_bugfix and _TO_BE.match(section.title)):
            yield _Block(section.rows, parent, parent.rows + above.get(parent.row, []), True)
        elif _is_below_label(section):
            yield _Block(section.rows, section, [], True)
        elif labelled := list(_labelled_in(layout, section)):
            yield from labelled
        elif section.level > 3 and parent.level == 3:
            yield _Block(section.rows, parent, parent.rows, False)
        elif section.title.lower() in ("story", "user story"):
            above[parent.row] = section.rows


def _is_below_label(section: Section) -> bool:
    parent = section.parent
    if parent is None:
        return False
    return bool(_LABEL.fullmatch(parent.title)) or (parent.level > 2 and _is_below_label(parent))


def unread_tables(layout: Layout, sections: list[Section]) -> Iterator[int]:
    """Give the first row of each table that stands where a list of criteria should."""
    for block in _blocks(layout, sections):
        rows = [row for row in block.rows if layout.lines[row].startswith("|")]
        if block.labelled and rows and not _items(layout, block.rows):
            yield rows[0]


def _labelled_in(layout: Layout, section: Section) -> Iterator[_Block]:
    """A bold label's block runs to the next bold label that has no criteria below it."""
    block: _Block | None = None
    for position, row in enumerate(section.rows):
        line = layout.lines[row].rstrip()
        if len(line) < 200 and line[:1] not in "-+ \t" and _LABEL.fullmatch(line):
            yield from [block] if block else ()
            block = _Block([], section, section.rows[: min(position, 60)], True)
        elif _LEADING_LABEL.match(line):
            yield from [block] if block else ()
            block = _Block([row], section, section.rows[: min(position, 60)], True)
        elif block and _ends_block(layout, line, section.rows[position + 1 : position + 2], block):
            yield block
            block = None
        elif block:
            block.rows.append(row)
    yield from [block] if block else ()


def _ends_block(layout: Layout, line: str, following: list[int], block: _Block) -> bool:
    if line.startswith("---"):
        return True
    if not _BOLD_LINE.match(line) or _BOLD_STEP.match(line) or _NUMBER.match(line):
        return False
    below = layout.lines[following[0]] if following else ""
    after = below.lstrip("-*+0123456789.) \t")
    if _CAPTION.fullmatch(line) and (not block.rows or re.match(r"(?!1\.)\d+\. ", below)):
        return False  # It names a group: the first, or one that carries on the numbering.
    return not (after.lower().startswith("given") or is_criterion_shaped(after))


def _text_at(layout: Layout, row: int) -> str:
    return _LEADING_LABEL.sub("", without_state(layout.lines[row]).strip(), 1)


def _unnumbered(text: str) -> str:
    """Drop `AC2:` or `1.3`, which is a list number by another name."""
    match = _NUMBER.match(text)
    if not match or match.end() == len(text):
        return text
    return ("" if match[2] else match[1] or "") + text[match.end() :]


def _keyword_of(text: str) -> str:
    opener = _BOLD_STEP.match(text) or _PLAIN_STEP.match(text)
    return opener[1].lower() if opener else ""


def _prose(layout: Layout, rows: list[int]) -> list[_Found]:
    """Where a label has no list below it, each paragraph is a criterion."""
    runs: list[list[int]] = []
    for row in rows:
        text = _text_at(layout, row)
        if text.strip("-*_") and text[0] not in "|>{" and not _CAPTION.fullmatch(text):
            if not runs or runs[-1][-1] != row - 1:
                runs.append([])
            runs[-1].append(row)
    texts = (" ".join(_text_at(layout, row) for row in run) for run in runs)
    return [
        _Found(run[0], run[-1], text, [])
        for run, text in zip(runs, texts, strict=True)
        if not text.endswith(":")
    ]


def _items(layout: Layout, rows: list[int]) -> list[_Found]:
    """Give the top-level list items, and each run of lines that a keyword or a number opens."""
    items = {item.row: item for item in list_items(layout, rows)}
    margin = min((item.indent for item in items.values()), default=0)
    found: list[_Found] = []
    in_run, taken = False, -1
    for position, row in enumerate(rows):
        if row <= taken:
            continue
        item, adjacent = items.get(row), row == taken + 1
        indented = layout.lines[row][:1].isspace()
        written = item.text.strip() if item else _text_at(layout, row)
        text = _unnumbered(written)
        keyword, bold = _keyword_of(text), bool(_BOLD_STEP.match(text))
        numbered = text != written
        taken = item.last_row if item else row
        if (
            not item
            and not bold
            and _is_caption(layout, written, rows[position + 1 : position + 2])
        ):
            in_run, taken = False, -1
            continue
        carries_on = (
            bool(found)
            and _carries_on(found[-1], keyword, bold)
            and not (numbered or (item and item.numbered))
        )
        wrapped = adjacent and not (bold or text[:1].isupper())
        opens = (
            numbered or bold or (not wrapped and (keyword == "given" or _SHAPED_START.match(text)))
        )
        if item and found and (item.indent > margin or carries_on or (in_run and not opens)):
            found[-1].details.append("- " + (written if item.indent > margin else text))
        elif item or (opens and not carries_on and not (found and not bold and indented)):
            found.append(_Found(row, taken, text, [], bool(item and item.mark)))
            in_run = item is None
        elif in_run and (carries_on or adjacent) and not found[-1].details:
            found[-1] = found[-1]._replace(last_row=row, text=f"{found[-1].text} {text}")
        elif found and (carries_on or adjacent or indented):
            found[-1].details.append(text)
    return found


def _is_caption(layout: Layout, text: str, following: list[int]) -> bool:
    """Say whether a line such as `**Scenario 2**: Idle lock` only names the steps below it."""
    if not _BOLD_LINE.match(text) or is_criterion_shaped(_unnumbered(text)):
        return False
    below = layout.lines[following[0]] if following else ""
    if _keyword_of(below.lstrip("-*+0123456789.) \t")) in ("given", "when"):
        return True
    return bool(_CAPTION.fullmatch(text)) and (not _NUMBER.match(text) or text.startswith("**Sc"))


def _carries_on(found: _Found, keyword: str, bold: bool) -> bool:
    """Say whether a line with this keyword belongs to the criterion above it."""
    opener = _keyword_of(found.text)
    if not bold and (not opener or (keyword == "when" and opener != "given")):
        return False
    if keyword == "when":
        return "then" not in (found.details[-1] if found.details else found.text[-400:]).lower()
    return keyword in ("then", "and", "but")
