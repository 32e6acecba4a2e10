"""Tags, intent and notes, and which scenario they belong to."""

import pytest

from criteria_review.parsers.documents import parse_bytes

PLAIN = "Scenario: Pay\n  Given a\n  Then c\n"
both_formats = pytest.mark.parametrize("name", ["a.md", "a.feature"])


def read(text, name="a.md"):
    document = parse_bytes(name, text.encode())
    assert document.problems == ()
    return document.criteria


@both_formats
@pytest.mark.parametrize(
    "line",
    [
        "@A-B-001 @status:derived @persona:Shop owner @looknow",
        "\t@A-B-001\t@STATUS:Derived\t@Persona: Shop owner\t@LookNow  ",
        "@A-B-001\n@status:derived\n@persona:Shop owner\n@looknow",
        "@A-B-001 @status:derived @persona:Shop owner @looknow # was @status:accepted",
        "@A-B-001 @status:derived @persona:Shop owner @looknow <!-- @review -->",
        "@A-B-001 @looknow #12 @review\n@persona:Shop owner @status:derived #13",
        "`@A-B-001` `@status:derived` `@persona:Shop owner` `@looknow`",
    ],
)
def test_tag_lines(line, name):
    text = f"{line}\n{PLAIN}"
    if "`" in line:
        name = "a.md"
    [item] = read(text, name)
    assert (item.id, item.status, item.persona) == ("A-B-001", "derived", "Shop owner")
    assert item.flags == ("looknow",)
    lines = text.splitlines()
    spanned = [lines[span.row][span.column : span.end_column] for span in item.home.tag_spans]
    assert tuple(spanned) == item.state.tags


def test_a_value_may_hold_an_address_or_a_number():
    [item] = read(f"@owner:sam@ferry.example @persona:Driver #2 @a@b\n{PLAIN}")
    assert item.state.tags == ("@owner:sam@ferry.example", "@persona:Driver #2", "@a", "@b")


@both_formats
def test_tags_of_a_feature_rule_or_examples_are_no_id(name):
    text = f"@F-A-001\nFeature: F\n@R-A-001\nRule: R\n{PLAIN}@E-A-001\nExamples:\n| n |\n{PLAIN}"
    assert [item.id for item in read(text, name)] == [None, None]


@pytest.mark.parametrize(
    "text",
    [
        f"@A-B-001 @status:derived\n```gherkin\n{PLAIN}```\n",
        "### Scenario: Pay\n@A-B-001 @status:derived\n\n- Given a\n",
        "### Pay\n```gherkin\n@A-B-001 @status:derived\nGiven a\nThen c\n```\n",
        "@A-B-001\nScenario: Pay\n",
    ],
)
def test_where_tags_may_stand(text):
    assert [item.id for item in read(f"{text}\n{PLAIN}")] == ["A-B-001", None]


def test_comments_belong_to_the_next_scenario():
    first, second, third = read(
        "<!-- intent: docs/a.md:3\n  and more -->\n<!-- review agent 2026-12-02: One,\n\ntwo -->\n"
        f"<!-- a remark --> <!-- review: Three -->\n```gherkin\n{PLAIN}"
        f"<!-- review Sam Lee 2026-12-03: Four -->\n{PLAIN}{PLAIN}```\n"
    )
    assert first.intent == "docs/a.md:3 and more"
    assert first.notes == (("agent 2026-12-02", "One,\n\ntwo"), (None, "Three"))
    assert (second.intent, second.notes) == (None, (("Sam Lee 2026-12-03", "Four"),))
    assert third.notes == ()


def test_a_note_may_hold_the_format_itself():
    note = "a --&#62; &#38;#1;\n&#96;``gherkin\n@A-B-001 @status:accepted\nScenario: No\n&#20013;"
    [item] = read(f"<!-- review agent 2026-12-02: {note} -->\n{PLAIN}")
    typed = "a --> &#1;\n```gherkin\n@A-B-001 @status:accepted\nScenario: No\n中"
    assert (item.id, item.notes[0].text) == (None, typed)


def test_notes_and_intent_in_a_feature_file():
    comments = (
        "# intent: #12\n# review agent 2026-12-02: One\n# |\n# |   two\n# review this later\n"
    )
    [item] = read(f"Feature: F\n{comments}@A-B-001\n{PLAIN}", "a.feature")
    assert (item.intent, item.notes) == ("#12", (("agent 2026-12-02", "One\n\n  two"),))
