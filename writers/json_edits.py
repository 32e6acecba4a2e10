"""The writer for JSON. It splices the values that changed, and adds in the neighbours' style."""

import json
import re
from difflib import SequenceMatcher
from typing import Any

from ..model.errors import Refusal
from ..model.limits import NESTING
from ..parsers.json_spans import BadJson, JsonFile, Node, parse

_Slot = tuple[int | None, str | None, Any]
"""The index of the child that it continues (None if it is new), its key and its value."""


def identity(value: Any) -> str:
    """Stand for a value whatever its key order. Unlike `==`, it tells 1 from true and 1.0."""
    return json.dumps(value, sort_keys=True)


def rewritten(file: JsonFile, content: Any) -> bytes:
    """Give the file's bytes with this content, proved by reading them back."""
    exact, root = file.text.exact, file.root
    reason = "the change would not read back"
    try:
        spliced = _Splicer(file).changed(root, content, spread=True)
        data = file.text.encode(exact[: root.start] + spliced + exact[root.end :])
        if identity(parse(file.name, data).root.value) == identity(content):
            return data
    except BadJson as bad:
        reason = f"in the result, {bad.problem.message}"
    except RecursionError:
        reason = f"the change nests past {NESTING} levels; flatten it"
    raise Refusal(f"{file.name} was not written: {reason}")


class _Splicer:
    def __init__(self, file: JsonFile) -> None:
        self._file, self._exact = file, file.text.exact
        self._ending = file.text.line_ending
        self._step, self._colon = "  ", ": "
        if file.root.children:
            first = file.root.children[0]
            self._colon = self._exact[first.key_end : first.start] or self._colon
            if self._is_spread(file.root):
                self._step = self._margin(first.head).removeprefix(self._margin(file.root.start))
        self._comma = "," if self._colon == ":" else ", "

    def changed(self, node: Node, value: Any, spread: bool) -> str:
        """Give a value's new text. `spread` says whether its parent has a line to each entry."""
        if identity(node.value) == identity(value):
            return self._exact[node.start : node.end]
        if not (node.children and value and type(value) is type(node.value)):
            return self._fresh(value, self._margin(node.head), spread, node)
        children, spread = node.children, self._is_spread(node)
        slots = _members(node, value) if isinstance(value, dict) else _entries(node, value)
        parts = [self._exact[node.start : children[0].head]]
        for count, (index, key, wanted) in enumerate(slots):
            if count:
                parts.append(self._gap(node, index or len(children) - 1))
            if index is not None:
                child = children[index]
                parts.append(self._exact[child.head : child.start])
                parts.append(self.changed(child, wanted, spread))
                continue
            last = children[-1]
            if key is not None:
                parts.append(self._scalar(key) + self._exact[last.key_end : last.start])
            like = last if key is None else None
            parts.append(self._fresh(wanted, self._margin(last.head), spread, like))
        return "".join(parts) + self._exact[children[-1].end : node.end]

    def _gap(self, node: Node, index: int) -> str:
        """Give the comma and space that stand before a child, or would if it were not first."""
        if index:
            return self._exact[node.children[index - 1].end : node.children[index].head]
        lead = self._exact[node.start + 1 : node.children[0].head]
        return "," + lead if lead else self._comma

    def _fresh(self, value: Any, margin: str, spread: bool, like: Node | None) -> str:
        if not value or not isinstance(value, dict | list | tuple):
            return self._scalar(value)
        if like and like.children:
            spread = self._is_spread(like)
        inner = margin + self._step
        if isinstance(value, dict):
            opener, closer = "{}"
            parts = [
                self._scalar(key)
                + self._colon
                + self._fresh(each, inner, spread, like and like.member(key))
                for key, each in value.items()
            ]
        else:
            opener, closer = "[]"
            parts = [self._fresh(each, inner, spread, None) for each in value]
        if not spread:
            return opener + self._comma.join(parts) + closer
        lead = self._ending + inner
        return opener + lead + f",{lead}".join(parts) + self._ending + margin + closer

    def _scalar(self, value: Any) -> str:
        text = json.dumps(value, ensure_ascii=False)
        return text if self._file.text.can_hold(text) else json.dumps(value)

    def _is_spread(self, node: Node) -> bool:
        return bool(self._exact[node.start + 1 : node.children[0].head].strip(" \t"))

    def _margin(self, at: int) -> str:
        start = max(self._exact.rfind("\n", 0, at), self._exact.rfind("\r", 0, at)) + 1
        return re.split(r"[^ \t]", self._exact[start:at], maxsplit=1)[0]


def _members(node: Node, wanted: dict[str, Any]) -> list[_Slot]:
    """Keep the file's key order. A key that a later one overrides keeps its own value."""
    last = {child.key: index for index, child in enumerate(node.children)}
    slots: list[_Slot] = [
        (index, child.key, wanted[child.key] if last[child.key] == index else child.value)
        for index, child in enumerate(node.children)
        if child.key is not None and child.key in wanted
    ]
    return slots + [(None, key, value) for key, value in wanted.items() if key not in last]


def _entries(node: Node, wanted: list[Any]) -> list[_Slot]:
    """Pair each entry with an equal one wherever that was, or else with the one it replaces."""
    old, new = list(map(identity, node.value)), list(map(identity, wanted))
    places, kept = {each: index for index, each in enumerate(old)}, set(new)
    slots: list[_Slot] = []
    for tag, start, end, first, after in SequenceMatcher(None, old, new).get_opcodes():
        replaced = (index for index in range(start, end) if old[index] not in kept)
        for at in range(first, after):
            index = start + at - first if tag == "equal" else places.get(new[at])
            slots.append((next(replaced, None) if index is None else index, None, wanted[at]))
    return slots
