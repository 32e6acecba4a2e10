"""A YAML reader that stops at the limits, before anything is built. Slow to import."""

from typing import Any

from ruamel.yaml import YAML, YAMLError
from ruamel.yaml.composer import Composer
from ruamel.yaml.events import AliasEvent, CollectionStartEvent

from ..model.limits import NESTING

# The library meets a bad escape, or a value that does not fit its tag, with Python's own errors.
FAILURES = (
    *(YAMLError, ValueError, TypeError, LookupError, AttributeError),
    *(OverflowError, AssertionError, RecursionError),
)
_MOST_REPEATED = 1_000_000
_MOST_DIGITS = 1000


class _PastLimit(YAMLError):
    def __init__(self, problem: str, mark: Any) -> None:
        super().__init__(problem)
        self.problem, self.problem_mark = problem, mark


class _Composer(Composer):
    """Measures each value as it would be with its aliases written out."""

    def __init__(self, loader: Any = None) -> None:
        super().__init__(loader)
        self.warn_double_anchors = False
        self._level = self._deepest = self._size = self._repeated = 0
        self._extents: dict[int, tuple[int, int]] = {}

    def compose_node(self, parent: Any, index: Any) -> Any:
        event = self.parser.peek_event()
        if isinstance(event, AliasEvent):
            node = super().compose_node(parent, index)
            # A value that is still open holds itself, and so has no end.
            size, height = self._extents.get(id(node), (0, NESTING + 1))
            self._reach(self._level + height, event)
            self._size, self._repeated = self._size + size, self._repeated + size
            if self._repeated > _MOST_REPEATED:
                problem = f"aliases repeat more than {_MOST_REPEATED:,} characters"
                raise _PastLimit(problem, event.start_mark)
            return node
        level, deepest, size = self._level, self._deepest, self._size
        self._level += isinstance(event, CollectionStartEvent)
        self._deepest = 0
        self._reach(self._level, event)
        node = super().compose_node(parent, index)
        length = len(node.value) if node.id == "scalar" else 0
        if length > _MOST_DIGITS and str(node.tag).endswith(":int"):
            raise _PastLimit("this number has too many digits", event.start_mark)
        self._size += 1 + length
        if event.anchor:
            self._extents[id(node)] = self._size - size, self._deepest - level
        self._level, self._deepest = level, max(deepest, self._deepest)
        return node

    def _reach(self, level: int, event: Any) -> None:
        if level > NESTING:
            raise _PastLimit(f"this nests past {NESTING} levels", event.start_mark)
        self._deepest = max(self._deepest, level)


def reader(kind: str) -> YAML:
    yaml = YAML(typ=kind, pure=True)
    yaml.Composer = _Composer
    return yaml


def explained(error: Exception, text: str, first_line: int = 1) -> tuple[int, str]:
    """Give the line of one of the FAILURES, and its cause and remedy."""
    if not isinstance(error, YAMLError | ValueError):  # It has no place, so name the opening `---`.
        return max(first_line - 1, 1), "a value does not fit its tag or escape; correct the YAML"
    mark = getattr(error, "problem_mark", None)
    row = mark.line if mark else text.count("\n", 0, getattr(error, "position", 0))
    cause = str(getattr(error, "problem", None) or error).partition("\n")[0]
    return first_line + row, f"{cause[:200]}; correct the YAML"
