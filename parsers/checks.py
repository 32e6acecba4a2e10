"""Reads a Markdown file as a plan, or else as a checklist."""

import re

from ..model.check import BY_JUDGEMENT, CHECKLIST, PLAN, Outline
from ..model.criterion import Document
from . import markdown
from .checklists import has_backlog_marker, kind_and_body, parse_checklist
from .markdown import Layout
from .plans import FALLBACK, parse_plan

# Most of a project's Markdown is neither, and is dismissed without being scanned.
_A_SIGN = re.compile(r"acceptance\W+criteria|task\s+\d|phase\s+manifest|<plan ")


def parse_checks(source: str, lines: list[str]) -> Document:
    if not _A_SIGN.search("\n".join(lines).lower()):
        return Document(source)
    layout = markdown.scan(source, lines)
    document = parse_plan(source, lines, layout)
    if document is None:
        document = parse_checklist(source, lines, layout)
    elif _is_meant_as_checklist(document, layout):
        document = _with_tasks_of(document, parse_checklist(source, lines, layout))
    if document is None:
        return Document(source)
    return document._replace(problems=tuple(sorted({*layout.problems, *document.problems})))


def _is_meant_as_checklist(plan: Document, layout: Layout) -> bool:
    """A task heading is a weaker sign than Backlog.md's marker, or kinds and no plan's wording."""
    if not plan.outline or plan.outline.format != PLAN or plan.outline.phases:
        return False
    if any(problem.rule == FALLBACK for problem in plan.problems):
        return False
    untyped = [item for item in plan.criteria if not kind_and_body(item.title)[0]]
    reads_as_plan = any(item.check and item.check.method != BY_JUDGEMENT for item in untyped)
    return has_backlog_marker(layout) or (len(untyped) < len(plan.criteria) and not reads_as_plan)


def _with_tasks_of(plan: Document, checklist: Document | None) -> Document:
    """Give the checklist, its items in their tasks, or the plan if that holds any other item."""
    task_at = {item.line: item.check.task for item in plan.criteria if item.check}
    if checklist is None or task_at.keys() - {item.line for item in checklist.criteria}:
        return plan
    criteria = tuple(
        item._replace(check=item.check and item.check._replace(task=task_at.get(item.line)))
        for item in checklist.criteria
    )
    filled = set(task_at.values())
    tasks = tuple(task for task in plan.outline.tasks if task.id in filled) if plan.outline else ()
    return checklist._replace(criteria=criteria, outline=Outline(CHECKLIST, tasks))
