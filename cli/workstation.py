"""Verbs that open the workstation."""

import sys
from argparse import Namespace

from ..model.errors import Refusal
from ..workspace.catalog import Catalog
from ..workspace.registry import Project
from ..workspace.scope import Scope
from .command import command, positional, switch
from .output import say, warn

READ_ONLY = switch("--read-only", "look without being able to change anything")


@command(
    positional("paths", "PATH", "files or folders to review, wherever they are", nargs="*"),
    READ_ONLY,
    examples=("open", "open features/ docs/checkout.md"),
)
def open_(arguments: Namespace) -> int:
    scope = Scope(arguments.project)
    if arguments.paths:
        return launch(scope.holding(arguments.paths), None, arguments.read_only)
    shown = scope.narrow()
    return launch(scope.wide(), shown[0] if len(shown) == 1 else None, arguments.read_only)


@command(switch("--no-open", "only make the copy, and print where it is"))
def demo(arguments: Namespace) -> int:
    from ..workspace.demo import make_demo

    root = make_demo()
    if arguments.no_open or not on_terminal():
        say(root)
        return 0
    code = launch([Scope().tree_of(root)], None)
    warn(f"your decisions are in {root}; `git diff` there shows them")
    return code


def on_terminal() -> bool:
    return all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout, sys.stderr))


def launch(projects: list[Project], shown: Project | None, read_only: bool = False) -> int:
    """Run the workstation on some projects, showing one of them first, or all."""
    if not on_terminal():
        raise Refusal("the workstation needs a terminal; `criteria-review queue` works without one")
    catalogs = [Catalog.open(project, detailed=True) for project in projects]
    from ..tui.app import Workstation

    app = Workstation(catalogs, shown, read_only)
    app.run()
    for draft in app.editor.unstored_drafts():
        warn(f"this draft could not be stored; copy it from here. {draft}")
    return app.return_code or 0
