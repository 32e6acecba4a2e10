"""Reads the specs of other tools, beside whatever Gherkin the same file holds."""

from ..model.conventions import holds_scenarios, in_criteria_folder, owner_of
from ..model.criterion import Criterion, Document
from ..model.errors import Problem
from . import listed_specs, openspec
from .inline import InlineStates
from .markdown import Layout
from .spec_outline import sections_of

_IN_A_TABLE = "criteria in a table cannot be reviewed; write them as a list"


def with_specs(lines: list[str], layout: Layout, gherkin: Document) -> Document:
    """Give the document with these criteria too. In our own folders, Gherkin comes first."""
    source = gherkin.source
    if gherkin.criteria and in_criteria_folder(source) and not holds_scenarios(source):
        return gherkin
    layout = _with_plain_spaces(layout)
    sections, states = sections_of(layout), InlineStates(source, lines, layout)
    unread: list[Problem] = []
    if owner_of(source) == "OpenSpec" or openspec.looks_like_openspec(sections):
        found = openspec.criteria_in(source, layout, sections, states)
        others = [
            item for item in gherkin.criteria if item.state.tags and item.home.style == "bare"
        ]
    else:
        found = listed_specs.criteria_in(source, layout, sections, states, holds_scenarios(source))
        if gherkin.criteria and not holds_scenarios(source) and len(found) <= len(gherkin.criteria):
            return gherkin
        starts = {item.line for item in found}
        others = [item for item in gherkin.criteria if not _overlaps(item, starts)]
        if holds_scenarios(source):
            rows = listed_specs.unread_tables(layout, sections)
            unread = [Problem(source, row + 1, "unread-criteria", _IN_A_TABLE) for row in rows]
    if not found and owner_of(source) != "OpenSpec":
        return gherkin._replace(problems=(*gherkin.problems, *unread))
    criteria = sorted([*found, *others], key=lambda item: item.line)
    problems = (*states.unclaimed(), *unread, *(gherkin.problems if others else ()))
    return Document(source, tuple(criteria), problems)


def _with_plain_spaces(layout: Layout) -> Layout:
    """Pasted text has no-break spaces after `####` or `1.`. Fenced lines stay as they are."""
    lines = list(layout.lines)
    for row in layout.blocks:
        if isinstance(row, int):
            lines[row] = lines[row].replace("\xa0", " ")
    return layout._replace(lines=lines)


def _overlaps(item: Criterion, starts: set[int]) -> bool:
    """A label above bold steps reads as a Gherkin title too. Those steps are counted already."""
    reach = range(item.line, item.line + 2 * len(item.wording.body) + 1)
    return item.home.style == "marked" and not item.state.tags and not starts.isdisjoint(reach)
