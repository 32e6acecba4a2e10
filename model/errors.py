"""Failures that are the user's to fix, each carrying one plain sentence."""

from typing import NamedTuple


class Refusal(Exception):
    """The request was understood and not carried out. Exit 1."""


class UsageError(Refusal):
    """The command line was wrong. Exit 2."""


class Problem(NamedTuple):
    """Something wrong in a document that does not stop the rest being read."""

    source: str
    line: int
    rule: str
    message: str

    def __str__(self) -> str:
        return f"{self.source}:{self.line}: {self.rule}: {self.message}"


class Unreadable(Refusal):
    """A data file that cannot be used. A reader that carries on lists its `problem`."""

    def __init__(self, name: str, line: int, reason: str) -> None:
        super().__init__(f"{name}:{line}: {reason}")
        self.problem = Problem(name, line, "unreadable", reason)
