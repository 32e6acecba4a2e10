"""Shapes that real specs take, beyond their tools' templates."""

import pytest

from criteria_review.parsers.documents import parse_bytes

STORY = "docs/stories/1.2.lock.md"
HEADING, LABEL = "## Acceptance Criteria\n\n", "**Acceptance Scenarios**:\n\n"
STEPS = "- {0}Given{0} a till\n- {0}When{0} it idles\n- {0}Then{0} it {1}\n"
TWO = ["Given a till When it idles Then it locks", "Given a till When it idles Then it dims"]
EARS = ["WHEN it idles THEN it SHALL lock", "IF it is locked THEN it SHALL dim"]
PLAIN = ["It locks", "It dims"]
SHAPES = {
    "captions over bold steps": (
        f"**Scenario 1**: Lock\n{STEPS.format('**', 'locks')}\n"
        f"**Scenario 2: Dim**\n{STEPS.format('**', 'dims')}",
        TWO,
    ),
    "plain steps": (STEPS.format("", "locks") + STEPS.format("", "dims"), TWO),
    "plain lines": ((STEPS.format("", "locks") + STEPS.format("", "dims")).replace("- ", ""), TWO),
    "numbered paragraphs": ("**AC1:** It locks\n\n**AC2**: It dims\n", PLAIN),
    "numbered bullets": ("- AC-1: It locks\n- **AC #2** It dims\n", PLAIN),
    "dotted numbers": (f"1.1 {EARS[0]}\n1.2 {EARS[1]}\n", EARS),
    "bare sentences": (f"{EARS[0]}\n\n{EARS[1]}\n", EARS),
    "groups": ("**Locking:**\n1. It locks\n\n**Dimming:**\n2. It dims\n", PLAIN),
    "groups of sentences": (f"**Locking**\n- {EARS[0]}\n\n**Dimming**\n- {EARS[1]}\n", EARS),
    "prose": ("It\nlocks\n\nIt dims\n", PLAIN),
    "placeholders": ("1. [Add the criteria]\n\n{ Copy the list }\n", []),
}


def read(path, text):
    return parse_bytes(path, text.encode())


def captions(document):
    return [" ".join(item.caption.split()) for item in document.criteria]


@pytest.mark.parametrize("label", [HEADING, LABEL])
@pytest.mark.parametrize("shape", SHAPES)
def test_a_shape_is_read_and_can_be_decided(shape, label, project):
    text, wanted = SHAPES[shape]
    text = f"# Story 1.2: Lock\n\n{label}{text}"
    before = read(STORY, text)
    assert captions(before) == wanted
    assert read(STORY, text.replace("2", "7").replace("1", "3")).keys() == before.keys()
    project.write(STORY, text)
    for key in before.keys():  # noqa: SIM118
        project.ok("accept", key, "--message", "Agreed")
    after = read(STORY, project.read(STORY))
    assert after.keys() == before.keys()
    assert all(item.status == "accepted" and item.notes for item in after.criteria)


def test_criteria_deep_below_the_label_or_on_its_line():
    deep = f"{HEADING}### Idle\n#### AC1: Lock\nIt locks\n#### AC2: Dim\n- It dims\n## Tasks\n- A\n"
    assert captions(read(STORY, deep)) == PLAIN
    inline = "**Acceptance Criteria:** It locks\n\n**Notes:** None\n"
    assert captions(read(STORY, inline)) == PLAIN[:1]


def test_a_table_of_criteria_is_reported():
    document = read(STORY, f"{HEADING}| # | Criterion |\n| --- | --- |\n| 1 | It locks |\n")
    assert [(problem.line, problem.rule) for problem in document.problems] == [
        (3, "unread-criteria")
    ]


def test_a_kiro_bugfix_gives_what_should_be_and_not_the_defect():
    text = (
        "## Bug Analysis\n### Current Behavior (Defect)\n1.1 WHEN it idles THEN it stays open\n"
        f"### Expected Behavior (Correct)\n2.1 {EARS[0]}\n"
        f"### Unchanged Behavior (Regression Prevention)\n3.1 {EARS[1]}\n"
    )
    assert captions(read(".kiro/specs/lock/bugfix.md", text)) == EARS


def test_an_openspec_scenario_at_the_wrong_depth_still_counts():
    text = "### Requirement: Lock\n### Scenario: A\n- **THEN** a\n##### Scenario: B\n- **THEN** b\n"
    assert captions(read("openspec/specs/till/spec.md", text)) == ["A", "B"]


def test_no_break_spaces_hide_nothing():
    text = f"{HEADING}1. It locks\n2. It dims\n"
    assert captions(read(STORY, text.replace(" ", "\xa0"))) == PLAIN
