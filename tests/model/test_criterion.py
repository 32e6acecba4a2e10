import pytest

from criteria_review.model.state import Note, State, read_tags
from criteria_review.model.summary import rows_of, search_text, summarise
from criteria_review.model.text import one_line, printable
from criteria_review.parsers.documents import parse_bytes
from support.project import scenario


def read(*scenarios):
    return parse_bytes("a.md", "".join(scenarios).encode())


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ("@smoke @v2 @CART-MERGE-002", "CART-MERGE-002"),
        ("@smoke @JIRA-12", "JIRA-12"),
        ("@smoke @wip", None),
        ("@smoke @status:derived", "smoke"),
        ("@looknow @review @status:derived @commit:1a2b", None),
    ],
)
def test_which_tag_is_the_id(tags, expected):
    assert read_tags(tuple(tags.split()))[0] == expected


@pytest.mark.parametrize(
    ("intent", "kind"),
    [
        ("docs/basket.md:31", "sourced"),
        ("see a.py", "sourced"),
        ("https://example.com/fares", "sourced"),
        ("agreed in #123", "sourced"),
        ("INFERRED from the code, e.g. version 1.2. Needs confirming.", "inferred"),
        (None, "missing"),
    ],
)
def test_intent(intent, kind):
    above = f"<!-- intent: {intent} -->\n" if intent else ""
    assert read(scenario("", above=above)).criteria[0].intent_kind == kind


@pytest.mark.parametrize(
    ("tags", "risk", "queued"),
    [
        ("", 1, True),
        ("@A-B-001 @status:odd", 1, True),
        ("@A-B-001 @status:proposed", 11, True),
        ("@A-B-001 @status:derived", 21, True),
        ("@A-B-001 @status:verified", 31, True),
        ("@A-B-001 @status:accepted", 41, False),
        ("@A-B-001 @status:accepted @looknow", 41, True),
        ("@status:accepted", 41, True),
    ],
)
def test_risk_and_queue(tags, risk, queued):
    [item] = read(scenario(tags, above="<!-- intent: a guess -->\n")).criteria
    assert (item.risk, item.queued) == (risk, queued)


def test_keys_tell_twins_apart_and_outlive_a_move_and_an_id():
    first, second = read(scenario(""), scenario("")).keys()
    later = read(scenario("", "Other"), scenario("@A-B-001 @status:accepted"), scenario(""))
    assert later.positions_of(first) == later.positions_of("a-b-001") == [1]
    assert later.positions_of(second) == [2]


def test_state_edits_keep_order_and_spelling():
    state = State(("@A-B-001", "@Status:derived", "@LookNow", "@x"))
    edited = state.with_value("status", "verified").with_value("commit", "1a").raising("review")
    assert edited.tags == ("@A-B-001", "@Status:verified", "@x", "@commit:1a", "@review")
    assert state.raising("looknow") == state


@pytest.mark.parametrize(
    ("who", "author", "date"),
    [("Sam Lee 2026-12-02", "Sam Lee", "2026-12-02"), ("Sam", "Sam", None), (None, None, None)],
)
def test_note_signature(who, author, date):
    assert (Note(who, "").author, Note(who, "").date) == (author, date)


def test_summary_counts_only_the_queue_towards_risk():
    document = read(scenario("@A-B-001 @status:accepted"), scenario("@A-B-002 @status:derived"))
    summary = summarise(document, rows_of(document))
    assert (summary.risk, summary.queued, summary.keys) == (20, 1, "a-b-001\na-b-002")
    assert ["derived" in part for part in search_text(document).split("\0")] == [False, True]


def test_text_cannot_act_on_a_terminal():
    assert printable("a\x1b[2J\x9b\u202e\tb\n") == "a␛[2J\ufffd\ufffd\tb\n"
    assert one_line(" a\n\tb\x07") == "a b␇"
