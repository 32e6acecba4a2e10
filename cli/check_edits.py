"""The verbs that edit a checklist's own text."""

import os
from argparse import Namespace

from ..model.check import KINDS, TEST
from ..model.criterion import CHECKS
from ..model.errors import Refusal
from ..review import check_edits
from ..review.lookup import Located, locate_all
from ..review.roles import current_role
from ..workspace.reading import read_document
from ..workspace.scope import Scope
from .command import ALL, EXPECT, IN, ITEM, JSON, command, option, positional, switch
from .inputs import item_of, read_stdin
from .items import item_json
from .output import say, say_json, warn


@command(
    ITEM,
    switch("--off", "clear the box"),
    IN,
    ALL,
    EXPECT,
    JSON,
    examples=("tick docs/export.md:12", "tick docs/export.md:12 --off"),
)
def tick(arguments: Namespace) -> None:
    item = item_of(arguments, writing=True, prefer=CHECKS)
    criterion = item.criterion
    if criterion.check is None or criterion.check.mark is None:
        raise Refusal(f"{criterion.place}: this item has no checkbox; name one that has")
    written = bool(check_edits.tick([item], not arguments.off, current_role()))
    document = read_document(item.project, criterion.source)
    now = (other for other in locate_all(item.project, document) if other.target == item.target)
    _report(arguments, next(now, item), written, "unticked" if arguments.off else "ticked")


@command(
    ITEM,
    positional("kind", "KIND", "test, manual or review", choices=KINDS, type=str.lower),
    IN,
    ALL,
    EXPECT,
    JSON,
    examples=("retype docs/export.md:12 review",),
)
def retype(arguments: Namespace) -> None:
    item = item_of(arguments, writing=True, prefer=CHECKS)
    now = check_edits.retype(item, arguments.kind, current_role())
    _report(arguments, now, now != item, f"retyped as {arguments.kind}")
    _warn_of_no_command(now)


@command(
    positional("file", "FILE", "the checklist"),
    positional("text", "TEXT", "what must hold; - reads it from stdin"),
    option("--kind", "KIND", "test, manual or review (the default)", choices=KINDS, type=str.lower),
    JSON,
    examples=('add-item docs/export.md "Totals match the ledger"',),
)
def add_item(arguments: Namespace) -> None:
    if not os.path.isfile(arguments.file):
        raise Refusal(f"{arguments.file} is not a file; name a Markdown file that exists")
    project, source = Scope(arguments.project).place(arguments.file)
    text = read_stdin() if arguments.text == "-" else arguments.text
    item = check_edits.add(project, source, arguments.kind, text, current_role())
    _report(arguments, item, True, "added")
    _warn_of_no_command(item)


def _report(arguments: Namespace, item: Located, written: bool, done: str) -> None:
    if arguments.json:
        say_json({"ok": True, "written": written, **item_json(item)})
    else:
        say(f"{item.name}: {done if written else 'nothing to change'}")


def _warn_of_no_command(item: Located) -> None:
    check = item.criterion.check
    if check and check.kind == TEST and not check.command:
        warn(f"{item.criterion.place}: this test has no command; give one in backticks")
