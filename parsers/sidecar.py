"""State for which a document has no room, kept in YAML beside it.

This is a stored format (docs/sidecar-state.md). Every scalar is read as text.
"""

from typing import Any, NamedTuple

from ..model.criterion import Criterion, Document
from ..model.errors import Problem, Unreadable
from ..model.state import Note, State, read_tags
from .text import decode

SIDECAR, VERSION = "sidecar", "1"
CRITERION = "criterion"

Fields = dict[str, Any]
"""Each value is text, or a list or a mapping of such values."""
Entries = dict[str, Fields]


class BadSidecar(Unreadable):
    pass


class Sidecar(NamedTuple):
    """`content` is the whole file, and `tree` its YAML nodes, whose marks index `text`."""

    name: str
    text: str
    tree: Any
    content: Fields
    lines: dict[str, int]
    """Where each entry starts."""

    @property
    def entries(self) -> Entries:
        return self.content.get("entries") or {}


def parse(name: str, data: bytes) -> Sidecar:
    try:
        text = "".join(line + "\n" for line in decode(data).lines())
        tree = _compose(name, text)
        content = {} if tree is None else _plain(name, tree, set())
    except UnicodeDecodeError:
        raise BadSidecar(name, 1, "this is not readable text; save it as UTF-8") from None
    if tree is None:
        return Sidecar(name, text, None, {}, {})
    if not isinstance(content, dict) or "version" not in content:
        raise BadSidecar(name, 1, f"expected `version: {VERSION}` and `entries:`; correct the YAML")
    keys = {key.value: (key.start_mark.line + 1, value) for key, value in tree.value}
    if content["version"] != VERSION:
        reason = f"only version {VERSION} can be read; upgrade criteria-review"
        raise BadSidecar(name, keys["version"][0], reason)
    entries, lines = content.get("entries"), {}
    if entries and not isinstance(entries, dict):
        raise BadSidecar(name, keys["entries"][0], "entries must be a mapping; correct the YAML")
    for key, _ in keys["entries"][1].value if entries else ():
        lines[key.value] = key.start_mark.line + 1
        if flaw := _flaw_in(content["entries"][key.value]):
            raise BadSidecar(name, lines[key.value], f"{flaw}; correct the YAML")
    return Sidecar(name, text, tree, content, lines)


def _compose(name: str, text: str) -> Any:
    if not text.strip():
        return None
    from .bounded_yaml import FAILURES, explained, reader

    try:
        return reader("base").compose(text)
    except FAILURES as error:
        line, reason = explained(error, text)
        raise BadSidecar(name, line, reason) from None


def _plain(name: str, node: Any, seen: set[int]) -> Any:
    if id(node) in seen:
        reason = "an alias cannot be edited in place; write this value out where it is used"
        raise BadSidecar(name, node.start_mark.line + 1, reason)
    seen.add(id(node))
    if node.id == "scalar":
        return node.value
    if node.id == "sequence":
        return [_plain(name, item, seen) for item in node.value]
    mapping = {}
    for key, value in node.value:
        if key.id != "scalar" or key.value in mapping:
            reason = "this key is repeated or is not text; give each key once"
            raise BadSidecar(name, key.start_mark.line + 1, reason)
        mapping[key.value] = _plain(name, value, seen)
    return mapping


def _flaw_in(fields: Any) -> str | None:
    if not isinstance(fields, dict):
        return "an entry must be a mapping"
    if not _is_criterion(fields):
        return None
    tags, notes = fields.get("tags") or [], fields.get("notes") or []
    if not all(isinstance(fields.get(key, ""), str) for key in ("task", "position", "wording")):
        return "task, position and wording must each be one value"
    if not isinstance(tags, list) or not all(isinstance(t, str) and t[:1] == "@" for t in tags):
        return 'tags must be a list such as ["@looknow"]'
    if not isinstance(notes, list) or not all(map(_is_note, notes)):
        return "notes must be a list, each with `text` and perhaps `who`"
    return None


def _is_criterion(fields: Fields) -> bool:
    return str(fields.get("kind")).strip().lower() == CRITERION


def _is_note(note: Any) -> bool:
    return isinstance(note, dict) and all(
        isinstance(value, str) for value in (note.get("text"), note.get("who", ""))
    )


def note_of(stored: Fields) -> Note:
    return Note(stored.get("who") or None, stored["text"])


def addresses(document: Document) -> dict[int, Fields]:
    """Say how an entry names each criterion that keeps its state here, by its index."""
    counts: dict[str, int] = {}
    found = {}
    for index, item in enumerate(document.criteria):
        if item.home.style == SIDECAR:
            task = (item.check and item.check.task) or ""
            counts[task] = counts.get(task, 0) + 1
            found[index] = {
                "task": task,
                "position": str(counts[task]),
                "wording": item.fingerprint,
            }
    return found


def owners(document: Document, entries: Entries) -> dict[int, str]:
    """Give criteria their entries: by wording wherever it has moved, or else by place."""
    free = {name: fields for name, fields in entries.items() if _is_criterion(fields)}
    places = addresses(document) if free else {}
    owned: dict[int, str] = {}
    for keys in (
        ("task", "position", "wording"),
        ("task", "wording"),
        ("wording",),
        ("task", "position"),
    ):
        waiting: dict[tuple[str, ...], list[str]] = {}
        for name, fields in free.items():
            waiting.setdefault(tuple(fields.get(key, "") for key in keys), []).append(name)
        for index, address in places.items():
            if index not in owned and (names := waiting.get(tuple(address[key] for key in keys))):
                owned[index] = names.pop(0)
                del free[owned[index]]
    return owned


def merged(document: Document, sidecar: Sidecar) -> Document:
    """Give the document with its state, and a problem for each discussion whose item is gone."""
    entries = sidecar.entries
    owned = owners(document, entries)
    criteria = tuple(
        _with_state(item, entries[owned[index]]) if index in owned else item
        for index, item in enumerate(document.criteria)
    )
    remedy = f"the item in {document.source} that these notes name is gone; move or delete them"
    claimed = set(owned.values())
    strays = (
        Problem(sidecar.name, sidecar.lines[name], "stray-note", remedy)
        for name, fields in entries.items()
        if _is_criterion(fields) and fields.get("notes") and name not in claimed
    )
    return document._replace(criteria=criteria, problems=(*document.problems, *strays))


def _with_state(item: Criterion, fields: Fields) -> Criterion:
    state = State(tuple(fields.get("tags") or ()), tuple(map(note_of, fields.get("notes") or ())))
    item_id, values, flags = read_tags(state.tags)
    return item._replace(state=state, id=item_id, values=values, flags=flags)
