"""Markdown's block structure, as far as criteria need it: text, fences and comments."""

import re
from typing import NamedTuple

from ..model.errors import Problem, Refusal
from ..model.limits import NESTING
from .comments import Comment, read_comment

_FENCE = re.compile(r"[ \t]*(?:(?:[-*+]|\d{1,9}[.)])[ \t]+)?(`{3,}+(?![^`]*`)|~{3,}+)(.*)")
_QUOTE = re.compile(r"[ \t]*>")
_FRONT_MATTER_KEY = re.compile(r"#|[\"']?[\w-]+[\"']?\s*:")
_HEADING = re.compile(r"(#{1,6})(?:[ \t]+|$)")
_INFO_WORD = re.compile(r"[\w+#-]+")
_DIRECTIVES = ("code-block", "code", "sourcecode")
BULLET = re.compile(r"(?:[-*+]|\d{1,9}[.)])[ \t]+")

GHERKIN_LANGUAGES = frozenset({"gherkin", "cucumber", "feature", "bdd", "specflow", "behave"})
PLAIN_LANGUAGES = frozenset({"", "text", "txt", "plain", "plaintext"})


class Fence(NamedTuple):
    """A closed code fence: its opening and closing rows and its lower-case language."""

    row: int
    end_row: int
    language: str


class Layout(NamedTuple):
    """`blocks` holds fences, comments and the rows of live text, in order.

    In `lines`, quote marks and leading comments are blanked out, so columns still match the file.
    """

    lines: list[str]
    blocks: list[int | Fence | Comment]
    problems: list[Problem]


def indent_of(line: str) -> int:
    """Measure the indentation in columns, a tab counting as four."""
    margin = len(line) - len(line.lstrip())
    return margin + 3 * line.count("\t", 0, margin)


def heading_of(text: str) -> tuple[int, str] | None:
    """Give the level and words of a stripped line that is an ATX heading."""
    match = _HEADING.match(text)
    if not match:
        return None
    words = text[match.end() :]
    unclosed = words.rstrip("#")
    return len(match[1]), unclosed.rstrip() if unclosed[-1:].isspace() else words


def front_matter_end(lines: list[str]) -> int:
    """Give the first row after the front matter, or 0 when there is none."""
    if len(lines) < 2 or lines[0].rstrip() != "---" or not _FRONT_MATTER_KEY.match(lines[1]):
        return 0
    for row in range(1, len(lines)):
        if lines[row].rstrip() in ("---", "..."):
            return row + 1
        # A document may open with a rule. What follows is then no front matter.
        if lines[row].startswith(("```", "@", "- [", "##")) or "Scenario:" in lines[row][:14]:
            break
    return 0


def scan(source: str, file_lines: list[str]) -> Layout:
    """Split a document into blocks. What follows an unclosed opener is read as live text."""
    lines = list(file_lines)
    blocks: list[int | Fence | Comment] = []
    problems: list[Problem] = []
    unclosed: set[int] = set()
    row, stop = front_matter_end(lines), len(lines)
    while row < stop:
        line = lines[row]
        text = line.lstrip()
        if not text:
            row += 1
        elif text[0] == ">":
            _blank_quote_marks(source, lines, row)
        elif text.startswith("<!--"):
            row = take_comments(source, file_lines, lines, row, stop, blocks, problems)
        elif ("```" in text or "~~~" in text) and (opener := _FENCE.match(line)):
            language = _language(opener[2])
            end_row = None if row in unclosed else _closing_row(lines, row, opener, unclosed)
            if end_row is None:
                remedy = f"this code fence is never closed; end it with {opener[1][:8]}"
                problems.append(Problem(source, row + 1, "unclosed-fence", remedy))
            else:
                blocks.append(Fence(row, end_row, language))
            row = (end_row or row) + 1
        else:
            blocks.append(row)
            row += 1
    return Layout(lines, blocks, problems)


def take_comments(
    source: str,
    file_lines: list[str],
    lines: list[str],
    row: int,
    stop: int,
    found: list,
    problems: list[Problem],
) -> int:
    """Collect the comments that start a line and blank them. Give the row to read next."""
    column = lines[row].index("<!--")
    while True:
        comment = read_comment(file_lines, row, column, stop)
        if comment is None:
            remedy = "this comment is never closed; end it with -->"
            problems.append(Problem(source, row + 1, "unclosed-comment", remedy))
            return row + 1
        found.append(comment)
        row, column = comment.span.end_row, comment.span.end_column
        line = file_lines[row]
        while line[column : column + 1].isspace():
            column += 1
        if not line.startswith("<!--", column):
            lines[row] = " " * column + line[column:]
            return row


def _blank_quote_marks(source: str, lines: list[str], row: int) -> None:
    if lines[row].count(">", 0, len(lines[row]) - len(lines[row].lstrip(" \t>"))) > NESTING:
        raise Refusal(f"{source}:{row + 1}: quotes nest past {NESTING} levels; flatten them")
    while row < len(lines) and (mark := _QUOTE.match(lines[row])):
        lines[row] = lines[row][: mark.end() - 1] + " " + lines[row][mark.end() :]
        row += 1


def _language(info: str) -> str:
    words = _INFO_WORD.findall(info[:80].lower())
    if len(words) > 1 and words[0] in _DIRECTIVES:
        return words[1]
    return words[0] if words else ""


def _closing_row(
    lines: list[str], row: int, opener: re.Match[str], unclosed: set[int]
) -> int | None:
    """Match fences as people nest them: a run with a language opens a level, a bare run closes one.

    Every opener left over is remembered in `unclosed`, which keeps the scan linear.
    """
    run = opener[1]
    # Gherkin's own doc strings use backticks too, set deeper than the fence.
    holds_gherkin = _language(opener[2]) in GHERKIN_LANGUAGES
    too_deep = opener.start(1) + 3 * opener[0].count("\t", 0, opener.start(1)) + 4
    open_rows = [row]
    for inner in range(row + 1, len(lines)):
        line = lines[inner]
        if run not in line or not line.lstrip().startswith(run):
            continue
        info = line.strip().lstrip(run[0])
        if "`" in info or (holds_gherkin and indent_of(line) >= too_deep):
            continue
        if info:
            open_rows.append(inner)
            continue
        open_rows.pop()
        if not open_rows:
            return inner
    unclosed.update(open_rows)
    return None
