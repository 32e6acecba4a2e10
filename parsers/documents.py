"""Chooses the parser for a file, and adds the checks that every format shares."""

from ..model.conventions import in_criteria_folder, may_hold_specs
from ..model.criterion import CHECKS, SCENARIOS, Criterion, Document
from ..model.errors import Problem
from ..model.limits import DOCUMENT_BYTES
from ..model.state import STATUSES, tag_name
from . import markdown
from .gherkin import parse_feature
from .gherkin_markdown import parse_markdown
from .text import decode


def parse_bytes(source: str, data: bytes, shelf: str = SCENARIOS) -> Document:
    """Read a file's content. Input that must be refused comes back as a problem."""
    if len(data) > DOCUMENT_BYTES:
        return unreadable(source, f"this is over the {DOCUMENT_BYTES >> 20} MB limit; split it")
    try:
        return parse_lines(source, decode(data).lines(), shelf)
    except UnicodeDecodeError as error:
        return unreadable(source, f"this is not {error.encoding} text; save it as UTF-8")
    except markdown.TooDeep as refusal:
        return Document(source, (), (refusal.problem,))


def unreadable(source: str, reason: str) -> Document:
    return Document(source, (), (Problem(source, 1, "unreadable", reason),))


def parse_lines(source: str, lines: list[str], shelf: str = SCENARIOS) -> Document:
    if shelf == CHECKS:
        from .checks import parse_checks

        return parse_checks(source, lines)
    if source.lower().endswith(".feature"):
        document = parse_feature(source, lines)
        problems = list(document.problems)
    else:
        layout = markdown.scan(source, lines)
        document = parse_markdown(source, lines, layout)
        if not (document.criteria and in_criteria_folder(source)) or may_hold_specs(source):
            from .specs import with_specs

            document = with_specs(lines, layout, document)
        problems = [*layout.problems, *document.problems]
    for item in document.criteria:
        status = item.status
        if status and status not in STATUSES:
            remedy = f"unknown status {status!r}; use {', '.join(STATUSES)}"
            problems.append(Problem(source, item.line, "unknown-status", remedy))
        elif status and _has_rival_statuses(item):
            remedy = "this scenario has two different @status tags; delete one"
            problems.append(Problem(source, item.line, "conflicting-status", remedy))
    if not document.criteria and any("\0" in line for line in lines):
        return unreadable(source, "this is not a text file; save it as UTF-8")
    return document._replace(problems=tuple(sorted(problems)))


def _has_rival_statuses(item: Criterion) -> bool:
    tags = item.state.tags
    if len(tags) == len(item.values) + len(item.flags) + bool(item.id):
        return False  # Every tag is accounted for, so none repeats.
    return len({"".join(tag.lower().split()) for tag in tags if tag_name(tag) == "status:"}) > 1
