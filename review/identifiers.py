"""The next free ID, in the style of an item's neighbours."""

import os
import re

from ..model.criterion import Criterion, Document

_NUMBERED = re.compile(r"(.*[^\W\d].*?)(\d{1,9})")
_WORD = re.compile(r"[A-Z][A-Z0-9]*")
_GENERIC = {"ACCEPTANCE", "UI", "QA", "FEATURE", "FEATURES", "MD", "SPEC", "SPECS", "THE", "A"}


def next_id(criterion: Criterion, document: Document, taken: str) -> str:
    """`taken` holds the project's keys in lower case, one to a line."""
    prefix, width = _style_of_neighbours(criterion, document) or (_prefix_from(criterion), 3)
    own = "\n".join(item.id.lower() for item in document.criteria if item.id)
    numbers = re.findall(rf"^{re.escape(prefix.lower())}(\d{{1,18}})$", f"{taken}\n{own}", re.M)
    # One past the highest, never a gap: a test may still cite the ID of a deleted scenario.
    return f"{prefix}{max(map(int, numbers), default=0) + 1:0{width}}"


def _style_of_neighbours(criterion: Criterion, document: Document) -> tuple[str, int] | None:
    def distance(item: Criterion) -> tuple[bool, bool, int]:
        elsewhere = item.setting.feature != criterion.setting.feature
        return elsewhere, item.line > criterion.line, abs(item.line - criterion.line)

    for item in sorted(document.criteria, key=distance):
        if item.id and len(item.id) < 200 and (match := _NUMBERED.fullmatch(item.id)):
            return match[1], len(match[2])
    return None


def _prefix_from(criterion: Criterion) -> str:
    """Make AREA-THING- from the file's name, and from what else there is if that is too short."""
    folder, name = os.path.split(criterion.source)
    own = _words(name)
    words = own if len(own) > 1 else [*_words(os.path.basename(folder)), *own]
    words += [*_words(criterion.setting.feature or ""), "ITEM", "AC"]
    return "".join(word[:12] + "-" for word in list(dict.fromkeys(words))[:2])


def _words(text: str) -> list[str]:
    from unicodedata import normalize

    plain = normalize("NFKD", text).encode("ascii", "ignore").decode().upper()
    return [word for word in _WORD.findall(plain) if word not in _GENERIC]
