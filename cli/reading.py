"""Verbs that only read."""

import os
import time
from argparse import Namespace
from typing import TYPE_CHECKING, Any

from ..model.errors import Refusal
from ..model.state import STATUSES
from ..model.summary import CHANGED_LABEL, FLAGGED, UNTRACKED_LABEL, WITH_AGENT, label_of
from ..model.text import age, counted, one_line
from ..review.lookup import Located
from ..review.queue import Filter, front_of_queue, touched_since
from ..workspace import git, settings
from ..workspace.catalog import Catalog
from ..workspace.clock import timestamp
from ..workspace.scope import Scope
from .command import ALL, IN, IN_PROJECT, ITEM, JSON, command, count, option, switch
from .inputs import catalogs_of, finder_of
from .items import flags_of, glossary_of, item_json, problem_json, say_item
from .output import BOLD, DIM, YELLOW, say, say_json, warn_of

# These verbs are the most used, so what only one of them needs is imported where it is needed.
if TYPE_CHECKING:
    from ..workspace.branch_plans import Task

_DEFAULT_LIMIT = 10


@command(JSON, ALL, examples=("list", "list --project shop=../shop --json"))
def list_(arguments: Namespace) -> None:
    catalogs = [Catalog.open(project) for project in Scope(arguments.project).wide()]
    reports = list(map(_project_json, catalogs))
    if arguments.json:
        say_json({"total": sum(report["total"] for report in reports), "projects": reports})
        return
    for catalog, report in zip(catalogs, reports, strict=True):
        branch = f" [{report['branch']}]" if report["branch"] else ""
        total = "missing" if report["missing"] else counted(report["total"], "scenario")
        say((report["name"], BOLD), (branch, DIM), f": {total}")
        owed = {"LOOK NOW": report["lookNow"], "with the agent": report["withAgent"]}
        for label, number in (*report["counts"].items(), *owed.items()):
            if number:
                say(f"  {number:>7}  {label}")
        warn_of(catalog.problems)


def _project_json(catalog: Catalog) -> dict[str, Any]:
    project, kinds = catalog.project, catalog.kinds
    counts: dict[str, int] = dict.fromkeys((*STATUSES, CHANGED_LABEL, UNTRACKED_LABEL), 0)
    for (label, _), number in kinds.items():
        counts[label] = counts.get(label, 0) + number
    missing = catalog.is_missing
    return {
        "name": project.name,
        "path": project.root,
        "branch": None if missing else git.branch(project.root),
        "missing": missing,
        "total": kinds.total(),
        "counts": counts,
        "lookNow": sum(number for (_, marks), number in kinds.items() if marks & FLAGGED),
        "withAgent": sum(number for (_, marks), number in kinds.items() if marks & WITH_AGENT),
        "problems": [problem_json(problem, project.name) for problem in catalog.problems],
    }


@command(
    option("--limit", "N", f"how many to list (default {_DEFAULT_LIMIT})", type=count),
    option("--since", "REF", "only what has changed since this git ref; '' for everything"),
    switch("--plan", "only what is in the branch plan"),
    option("--task", "NAME", "only this task of the branch plan", action="append"),
    IN,
    ALL,
    JSON,
    examples=("queue", "queue --limit 50 --json", "queue --since main", "queue --plan"),
)
def queue(arguments: Namespace) -> None:
    catalogs = catalogs_of(arguments)
    limit = arguments.limit
    if limit is None:
        limit = settings.load_node(catalogs[0].project.root).get("limit", _DEFAULT_LIMIT)
        if limit < 0:
            raise Refusal(f"{settings.LOCAL_FILE}: limit cannot be negative; correct it")
    tasks = []
    if arguments.plan or arguments.task:
        from ..review.branch_plans import required

        tasks = required(catalogs[0].project.root, arguments.task or ())
    filters = _filters(arguments, catalogs, tasks)
    total, items = front_of_queue(catalogs, limit, list(filters.values()))
    problems = [(p, catalog.project.name) for catalog in catalogs for p in catalog.problems]
    if arguments.json:
        listed = [problem_json(*problem) for problem in problems]
        say_json({"total": total, "items": queued_json(items, tasks), "problems": listed})
    else:
        _say_queue(items, total, list(filters), several_projects=len(catalogs) > 1)
    warn_of([problem for problem, _ in problems])


def queued_json(items: list[Located], tasks: "list[Task]") -> list[dict[str, Any]]:
    listed = list(map(item_json, items))
    if not tasks:
        return listed
    from ..review.branch_plans import tasks_by_id

    by_id = tasks_by_id(tasks)
    for item, entry in zip(items, listed, strict=True):
        if task := by_id.get(item.key.lower()):
            entry.update(planTask=task.name, planSource=task.source)
    return listed


def _filters(
    arguments: Namespace, catalogs: list[Catalog], tasks: "list[Task]"
) -> dict[str, Filter]:
    """Give each filter under the words that tell the reader of it."""
    filters = {}
    refs = {
        catalog.project: ref
        for catalog in catalogs
        if not catalog.is_missing and (ref := _since(arguments, catalog.project.root))
    }
    if refs:
        filters[f"changed since {', '.join(dict.fromkeys(refs.values()))}"] = touched_since(refs)
    if tasks:
        from ..review.branch_plans import in_tasks

        titles = one_line(", ".join(task.title for task in tasks))
        filters[f"in {titles if arguments.task else 'the plan'}"] = in_tasks(tasks)
    return filters


def _since(arguments: Namespace, root: str) -> str | None:
    return settings.load_node(root).get("since") if arguments.since is None else arguments.since


def _say_queue(
    items: list[Located], total: int, filters: list[str], several_projects: bool
) -> None:
    narrowed = f" ({'; '.join(filters)})" if filters else ""
    if not total:
        say(f"Nothing needs a decision{narrowed}.")
        return
    shown = f"{len(items):,} of " if len(items) < total else ""
    say(f"{shown}{total:,} in the queue{narrowed}")
    width = max((len(item.key) for item in items), default=0)
    heading = None
    for item in items:
        criterion = glossary_of(item.project).shown(item.criterion)
        document = f"{item.project.name}: " * several_projects + criterion.source
        if document != heading:
            say("\n", (one_line(heading := document), BOLD))
        flags = f"  [{flags_of(criterion)}]" if criterion.flags else ""
        label = f"  {label_of(criterion):<9}  "
        say(f"  {item.key:<{width}}", (label, DIM), one_line(criterion.caption), (flags, YELLOW))


@command(
    ITEM, IN_PROJECT, ALL, JSON, examples=("show CART-MERGE-002", "show acceptance/cart.md:42")
)
def show(arguments: Namespace) -> None:
    from ..workspace.recordings import Recordings
    from .diffs import say_diff
    from .history import past_report

    finder = finder_of(arguments)
    item = finder.find(arguments.item)
    recording = Recordings(finder.catalog(item.project)).find(item.criterion.id)
    facts, past = past_report(item)
    if arguments.json:
        video = recording and {
            "file": recording.path,
            "how": recording.how,
            "label": recording.label,
            "modified": timestamp(recording.modified),
        }
        place = {"root": item.project.root, "file": item.path}
        say_json({**item_json(item), **place, "video": video, **facts})
        return
    described = "none"
    if recording:
        path = os.path.relpath(recording.path, item.project.root)
        described = f"{path} ({recording.label}; {age(time.time() - recording.modified)})"
    say_item(item, {} if item.criterion.check else {"recording": described})
    say_diff(past)
