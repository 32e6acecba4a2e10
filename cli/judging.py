"""The verb that records a judgement of a check or a standard."""

import os
from argparse import Namespace

from ..model.check import VERDICTS
from ..model.criterion import CHECKS
from ..model.errors import Refusal
from ..review import judging
from ..review.acts import apply
from ..review.roles import current_role
from ..workspace.registry import Project
from ..workspace.scope import Scope
from .command import ALL, EXPECT, IN, JSON, command, option, positional
from .inputs import item_of, message_of, projects_of
from .items import item_json
from .output import say, say_json


@command(
    positional("item", "ID", "an ID, a key or PATH:LINE; PATH:ADR-012 for a standard"),
    positional("verdict", "VERDICT", ", ".join(VERDICTS), choices=VERDICTS, type=str.lower),
    option("--message", "TEXT", "the reason, in one line; - reads it from stdin"),
    option("--as", "NAME", "who judged it", dest="author"),
    EXPECT,
    IN,
    ALL,
    JSON,
    examples=(
        'judge issue.md:12 met --message "Amounts are integers throughout"',
        "judge issue.md:ADR-012 unmet --as agent",
    ),
)
def judge(arguments: Namespace) -> None:
    said = current_role(), arguments.verdict, message_of(arguments), arguments.author
    path, _, name = arguments.item.rpartition(":")
    if path and name and not name.isdigit():
        project, source = _checklist_at(arguments, path)
        judged = judging.judge_standard(project, source, name, *said, arguments.expect)
        _report_standard(arguments, source, judged)
        return
    outcome = apply(judging.judge(*said), item_of(arguments, writing=True, prefer=CHECKS))
    if arguments.json:
        say_json({"ok": True, "written": outcome.changed, **item_json(outcome.item)})
    else:
        say(str(outcome))


def _checklist_at(arguments: Namespace, path: str) -> tuple[Project, str]:
    projects = projects_of(arguments, writing=True)
    holders = [project for project in projects if os.path.isfile(project.path(path))]
    if os.path.isfile(path):
        place = Scope(arguments.project).place(path)
        if not holders or os.path.isabs(path) or place[0] in projects:
            return place
    if len(holders) > 1:
        raise Refusal(f"{path} is in several projects; name one with --in")
    if not holders:
        raise Refusal(f"{path} is not a file; give a path from here or from the project's root")
    return holders[0], os.path.normpath(path)


def _report_standard(arguments: Namespace, source: str, judged: judging.Judged) -> None:
    standard, judgement = judged.standard, judged.standard.judgement
    if arguments.json:
        facts = {"ok": True, "written": judged.changed, "source": source, **standard._asdict()}
        verdict = judgement and judgement._asdict()
        say_json({**facts, "fingerprint": judged.fingerprint, "judgement": verdict})
    else:
        change = f"judged {arguments.verdict}" if judged.changed else "nothing to change"
        say(f"{source}:{standard.id}: {change}")
