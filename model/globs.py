"""Matching paths, relative to a root and with `/` between folders, against globs."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

_CHOICES = r"\{([^{}]*,[^{}]*)\}"
_MOST_CHOICES = 1000

_State = tuple[int, int]
"""Which glob, and how many of its segments have been matched."""


class _Segment(NamedTuple):
    text: str
    pattern: re.Pattern[str] | None


_DEEP = _Segment("**", None)


def fault_in(glob: object) -> str | None:
    """Say why this cannot be used as a glob, if it cannot."""
    if not isinstance(glob, str) or not glob.strip():
        return "is not a path or a glob; write one, in quotes"
    if glob.startswith(("/", "~/")) or ".." in glob.split("/"):
        return "leaves the project; write it relative to the root"
    if glob.startswith("!"):
        return "is negated; put what is to be left out under exclude"
    if "\\" in glob:
        return "has a backslash; put / between folders, and write [*] for a literal *"
    if len(_spelled_out(glob)) > _MOST_CHOICES:
        return "has too many {a,b} choices; split it"
    return None


class Globs:
    """`*`, `?`, `[a-z]` and `{a,b}` work within a name, and `**` crosses folders.

    A glob that matches a folder matches all below it. A `hidden` name is matched only by a
    segment that spells it out or starts with a dot.
    """

    def __init__(
        self, globs: Iterable[str], hidden: Callable[[str], bool] = lambda _: False
    ) -> None:
        self._globs = [_segments(text) for glob in globs for text in _spelled_out(glob)]
        self._hidden = hidden
        self._start = self._with_skips((index, 0) for index in range(len(self._globs)))

    def __bool__(self) -> bool:
        return bool(self._globs)

    def matches(self, path: str) -> bool:
        return any(done == len(self._globs[index]) for index, done in self._states_after(path))

    def may_match_below(self, folder: str) -> bool:
        return bool(self._states_after(folder))

    def _states_after(self, path: str) -> set[_State]:
        states = self._start
        for name in path.split("/"):
            if name and states:
                states = self._with_skips(self._advanced(states, name))
        return states

    def _advanced(self, states: set[_State], name: str) -> Iterable[_State]:
        hidden = self._hidden(name)
        for index, done in states:
            glob = self._globs[index]
            segment = glob[done] if done < len(glob) else _DEEP
            if segment is _DEEP:
                if not hidden:
                    yield index, done
            elif name == segment.text or (
                segment.pattern
                and (not hidden or segment.text[0] == ".")
                and segment.pattern.match(name)
            ):
                yield index, done + 1

    def _with_skips(self, states: Iterable[_State]) -> set[_State]:
        """Add the states in which a `**` stands for no folder at all."""
        reached = set()
        for index, done in states:
            reached.add((index, done))
            while self._globs[index][done : done + 1] == [_DEEP]:
                done += 1
                reached.add((index, done))
        return reached


def _spelled_out(glob: str) -> list[str]:
    waiting, finished = [glob], []
    while waiting and len(finished) <= _MOST_CHOICES:
        text = waiting.pop()
        if "{" in text and (found := re.search(_CHOICES, text)):
            before, after = text[: found.start()], text[found.end() :]
            waiting += [before + choice + after for choice in found[1].split(",")]
        else:
            finished.append(text)
    return finished


def _segments(glob: str) -> list[_Segment]:
    segments = []
    for text in glob.split("/"):
        if text.startswith("**"):  # `**.md` is meant as `**/*.md`.
            segments.append(_DEEP)
            text = "*" + rest if (rest := text.lstrip("*")) else ""
        if any(mark in text for mark in "*?["):
            from fnmatch import translate

            segments.append(_Segment(text, re.compile(translate(text))))
        elif text not in ("", "."):
            segments.append(_Segment(text, None))
    return segments
