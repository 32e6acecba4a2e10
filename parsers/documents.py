"""Chooses the parser for a file, and adds the checks that every format shares."""

from ..model.criterion import Document
from ..model.errors import Problem, Refusal
from ..model.state import STATUSES
from . import markdown
from .gherkin import parse_feature
from .gherkin_markdown import parse_markdown
from .text import decode


def parse_bytes(source: str, data: bytes) -> Document:
    """Read a file's content. Input that must be refused comes back as a problem."""
    try:
        return parse_lines(source, decode(data).lines())
    except UnicodeDecodeError as error:
        return unreadable(source, f"this is not {error.encoding} text; save it as UTF-8")
    except Refusal as refusal:
        return unreadable(source, str(refusal))


def unreadable(source: str, reason: str) -> Document:
    return Document(source, (), (Problem(source, 1, "unreadable", reason),))


def parse_lines(source: str, lines: list[str]) -> Document:
    if source.lower().endswith(".feature"):
        document = parse_feature(source, lines)
        problems = list(document.problems)
    else:
        layout = markdown.scan(source, lines)
        document = parse_markdown(source, lines, layout)
        problems = [*layout.problems, *document.problems]
    for item in document.criteria:
        if item.status and item.status not in STATUSES:
            remedy = f"unknown status {item.status!r}; use {', '.join(STATUSES)}"
            problems.append(Problem(source, item.line, "unknown-status", remedy))
    return document._replace(problems=tuple(sorted(problems)))
