"""The reading half of the results listed in tests/cases/README.md."""

import pytest

from criteria_review.parsers.documents import parse_bytes
from support import CASES


def scenarios(name):
    document = parse_bytes(name, (CASES / name).read_bytes())
    assert document.problems == ()
    return [item for item in document.criteria if item.steps]


@pytest.mark.parametrize(
    ("name", "count"),
    [("concurrent-writers.md", 8), ("note-with-delimiters.md", 2), ("watch-replace.md", 1)],
)
def test_count(name, count):
    assert len({item.id for item in scenarios(name)}) == count


def test_crlf():
    [item] = scenarios("crlf.md")
    assert (item.title, item.setting.feature) == ("A firing ends on time", "Firing")
    assert "\\r" not in repr(item)


def test_wrapped_text():
    [item] = scenarios("wrapped-text.md")
    assert len(item.steps) == 3
    assert item.steps[0].text.endswith("the button at least ten seconds before the stop")


def test_doc_string_and_comments():
    [item] = scenarios("docstring-and-comments.feature")
    given, when, then = item.steps
    assert given.doc_string.text == "| keep dry\n@fragile\nScenario: only words on a label"
    assert when.table == (("shelf", "bin"), ("A | B", "4"))
    assert (then.text, then.details) == ("three lines come out", ())


def test_brackets():
    [item] = scenarios("brackets.md")
    assert item.title == "Typing [/ leaves [bold] as plain text"
    assert [step.text for step in item.steps] == [
        "the list [1, 2",
        "the writer types [/i] and [red",
        "the page shows [/",
    ]
