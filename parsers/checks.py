"""Reads a Markdown file as a plan, or else as a checklist."""

import re

from ..model.criterion import Document
from . import markdown
from .checklists import parse_checklist
from .plans import parse_plan

# Most of a project's Markdown is neither, and is dismissed without being scanned.
_A_SIGN = re.compile(r"acceptance\W+criteria|task\s+\d|phase\s+manifest|<plan ")


def parse_checks(source: str, lines: list[str]) -> Document:
    if not _A_SIGN.search("\n".join(lines).lower()):
        return Document(source)
    layout = markdown.scan(source, lines)
    document = parse_plan(source, lines, layout) or parse_checklist(source, lines, layout)
    if document is None:
        return Document(source)
    return document._replace(problems=tuple(sorted({*layout.problems, *document.problems})))
