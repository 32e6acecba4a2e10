"""A Scrum backlog, and how near each item is to being ready."""

import json
from typing import Any, NamedTuple

from .errors import Problem
from .wording import digest

SOURCE = ".scrum/backlog.json"
DRAFT, REFINED, CANCELLED = "draft", "refined", "cancelled"
CANCELLABLE = (DRAFT, REFINED, "escalated", "blocked")
FEWEST_REFINED, MOST_REFINED = 6, 12
HUMAN_MODE, AGENT_MODE = "human", "agent"
UNREADABLE = "unreadable"
"""The phase while a file that the gate depends on cannot be read."""
CRITERIA, DEPENDS_ON = "acceptance_criteria", "depends_on_pbi_ids"
ASSUMED = "ASSUMPTION:"
EDITABLE = (
    CRITERIA,
    "description",
    "demo_plan",
    "priority",
    "kind",
    "ux_change",
    "design_doc_paths",
    DEPENDS_ON,
    "title",
)
_NOT_SUBSTANCE = ("status", "updated_at")


class Item(NamedTuple):
    """`fields` is as in the file, so any value may be missing or of the wrong type."""

    fields: dict[str, Any]
    line: int

    def text(self, name: str) -> str:
        value = self.fields.get(name)
        return value if isinstance(value, str) else ""

    def texts(self, name: str) -> list[str]:
        value = self.fields.get(name)
        entries = value if isinstance(value, list) else [] if value is None else [value]
        return [each if isinstance(each, str) else json.dumps(each) for each in entries]

    @property
    def id(self) -> str:
        return self.text("id")

    @property
    def status(self) -> str:
        return self.text("status")

    @property
    def priority(self) -> int | None:
        value = self.fields.get("priority")
        return value if type(value) is int else None

    @property
    def rank(self) -> tuple[bool, int]:
        """Sorts by priority, with those that have none last."""
        return self.priority is None, self.priority or 0

    @property
    def criteria(self) -> list[str]:
        return self.texts(CRITERIA)

    @property
    def fingerprint(self) -> str:
        """Stand for all that an audit is about. Stored with audits, so it must not change."""
        substance = {k: value for k, value in self.fields.items() if k not in _NOT_SUBSTANCE}
        return digest(json.dumps(substance, sort_keys=True))


class Audit(NamedTuple):
    """It holds only while the item's fingerprint is still `fingerprint`."""

    verdict: str
    fingerprint: str
    by: str
    on: str
    remarks: tuple[str, ...] = ()


class Backlog(NamedTuple):
    """`phase` is None with no state file. The mappings are by item id."""

    items: tuple[Item, ...]
    problems: tuple[Problem, ...]
    phase: str | None
    po_mode: str
    open_questions: dict[str, tuple[str, ...]]
    decisions: dict[str, tuple[dict[str, Any], ...]]
    audits: dict[str, Audit]
    product_goal: str | None = None

    @property
    def refined_count(self) -> int:
        return sum(item.status == REFINED for item in self.items)


class Remark(NamedTuple):
    """`spans` mark the offending words in `field`, or in the criterion at 1-based `position`."""

    rule: str
    message: str
    field: str | None = None
    position: int | None = None
    spans: tuple[tuple[int, int], ...] = ()


class GateRow(NamedTuple):
    """One row of the ready gate. It holds if nothing blocks it."""

    label: str
    blockers: tuple[Remark, ...] = ()


class Question(NamedTuple):
    """`topic` is `po` for the product owner's; any other is settled by a passing audit."""

    topic: str
    text: str


class Readiness(NamedTuple):
    gate: tuple[GateRow, ...]
    hints: tuple[Remark, ...]
    questions: tuple[Question, ...]

    @property
    def blockers(self) -> list[Remark]:
        return [blocker for row in self.gate for blocker in row.blockers]

    @property
    def ready(self) -> bool:
        return not self.blockers
