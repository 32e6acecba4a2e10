"""The one table of verbs: who each is for, and where its code is. That is loaded on demand."""

from importlib import import_module
from typing import NamedTuple

from ..model.state import ARCHITECT
from .command import Command

ANYONE = "anyone"
READ, DECIDE, SET_UP = "Read", "Decide (the architect)", "Set up"


class Verb(NamedTuple):
    """A name of two words is an action of a group, such as `plan next`."""

    name: str
    role: str
    code: str
    summary: str

    def load(self) -> Command:
        module, _, name = self.code.partition(":")
        return getattr(import_module(f".{module}", __package__), name)


SECTIONS = {
    READ: (
        Verb("open", ANYONE, "workstation:open_", "open the workstation (the default)"),
        Verb("list", ANYONE, "reading:list_", "count each project's scenarios by status"),
        Verb("queue", ANYONE, "reading:queue", "list what needs a decision, riskiest first"),
        Verb("show", ANYONE, "reading:show", "print one item whole"),
    ),
    DECIDE: (
        Verb("accept", ARCHITECT, "deciding:accept", "confirm it as what the software should do"),
        Verb("verify", ARCHITECT, "deciding:verify", "record that you watched it happen"),
        Verb("reject", ARCHITECT, "deciding:reject", "send it back to derived"),
        Verb("note", ARCHITECT, "deciding:note", "write back, and hand it to the agent"),
    ),
    SET_UP: (
        Verb("demo", ANYONE, "workstation:demo", "try the workstation on an example project"),
        Verb("version", ANYONE, "about:version", "print the version"),
        Verb("help", ANYONE, "about:help_", "print this page, or a verb's"),
    ),
}
VERBS = {verb.name: verb for verbs in SECTIONS.values() for verb in verbs}
