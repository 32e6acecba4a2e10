"""What a criterion says, and the fingerprint of it.

The fingerprint is a stored format (docs/acceptance.md). It reads source lines by its own frozen
rules and shares nothing with the parsers, so that a parser fix cannot void an acceptance.
Do not change this file's results: golden vectors hold them.
"""

import re
from typing import NamedTuple

_BULLET = re.compile(r"(?:#{1,6}|[-*+]|\d{1,9}[.)])\s+")
_EMPHASISED_LEAD = re.compile(r"(\*\*|__)([^*_]{1,40})\1")
_STEP_START = re.compile(r"(?:Given|When|Then|And|But|GIVEN|WHEN|THEN|AND|BUT)(?![A-Za-z])")
_CELL = re.compile(r"((?:[^|\\]|\\.?)*+)\|?")
_RULE_CELL = re.compile(r":?-{3,}:?")
_WIDE = "[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]"
_WRAP_IN_UNSPACED_SCRIPT = f"(?<={_WIDE}) (?={_WIDE})"


class Wording(NamedTuple):
    """Source lines without comments. A doc string is one entry: its opener and its lines."""

    title: str
    persona: str = ""
    background: tuple[str, ...] = ()
    body: tuple[str, ...] = ()

    def canonical(self) -> list[tuple[str, str]]:
        """Give the (kind, text) records that carry meaning, free of layout."""
        records = [("title", _words(self.title)), ("persona", _words(self.persona))]
        records += [("background-" + kind, text) for kind, text in _records(self.background)]
        return records + _records(self.body)

    @property
    def fingerprint(self) -> str:
        return digest("".join(f"{kind} {len(text)}:{text}\n" for kind, text in self.canonical()))


def digest(text: str, length: int = 8) -> str:
    """Give the first hex digits of the text's SHA-256."""
    from hashlib import sha256  # Loading OpenSSL costs more than most verbs need to spend.

    return sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:length]


def _composed(text: str) -> str:
    if text.isascii():
        return text
    from unicodedata import normalize

    return normalize("NFC", text)


def _words(text: str) -> str:
    text = " ".join(text.split())
    return text if text.isascii() else re.sub(_WRAP_IN_UNSPACED_SCRIPT, "", _composed(text))


def _records(lines: tuple[str, ...]) -> list[tuple[str, str]]:
    records: list[tuple[str, list[str]]] = []
    rows_so_far = 0
    for line in lines:
        text = line.strip()
        if "\n" in line:
            records.append(("doc", [_doc_string(line)]))
        elif text.startswith("|"):
            cells = [_words(cell) for cell in _CELL.findall(text, 1)[:-1]]
            rows_so_far += 1
            if not (rows_so_far == 2 and all(map(_RULE_CELL.fullmatch, cells))):
                records.append(("row", ["|".join(cells)]))
            continue
        elif text:
            _add_text(records, text)
        rows_so_far = 0
    return [
        (kind, _words(" ".join(parts)) if kind == "text" else parts[0]) for kind, parts in records
    ]


def _add_text(records: list[tuple[str, list[str]]], text: str) -> None:
    """Start a record at a bullet or a step keyword; anything else continues the last one."""
    bullet = _BULLET.match(text)
    if bullet:
        text = text[bullet.end() :]
    lead = _EMPHASISED_LEAD.match(text)
    if lead and _STEP_START.match(lead[2]):
        text = lead[2] + text[lead.end() :]
    if bullet or _STEP_START.match(text) or not records or records[-1][0] != "text":
        records.append(("text", [text]))
    else:
        records[-1][1].append(text)


def _doc_string(entry: str) -> str:
    opener, *lines = (line.rstrip().expandtabs(4) for line in entry.split("\n"))
    margin = len(opener) - len(opener.lstrip())
    kept = [line[min(margin, len(line) - len(line.lstrip())) :] for line in lines]
    return _composed("\n".join([opener.strip().lstrip('"`~').strip(), *kept]))
