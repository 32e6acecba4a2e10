"""The first thing to run in a repository."""

from argparse import Namespace

from ..model.text import counted
from ..review import starting
from ..workspace.scope import Scope
from .command import JSON, command
from .items import problem_json
from .output import BOLD, DIM, say, say_json, warn_of


@command(JSON, examples=("init",))
def init(arguments: Namespace) -> None:
    project = Scope(arguments.project).here()
    found, problems = starting.survey(project)
    created = [] if found or problems else [starting.EXAMPLE_SOURCE]
    if created:
        starting.write_example(project)
    if arguments.json:
        listed = [problem_json(problem, project.name) for problem in problems]
        holdings = [holding._asdict() for holding in found]
        say_json({"found": holdings, "created": created, "problems": listed})
        return
    if created:
        say(f"{project.name} had no criteria, so {created[0]} now holds an example.")
    for holding in found:
        size = f"{counted(holding.items, 'item')} in {counted(holding.files, 'file')}"
        say((f"{holding.format:<22}", BOLD), f"{size:<28}", (f"{holding.tab} tab", DIM))
    warn_of(problems)
    say("\n`criteria-review` opens the workstation; `guide --install` briefs your agents.")
