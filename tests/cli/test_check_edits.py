"""tick, retype and add-item, their undo, and the authoring checks of lint."""

import pytest

HEAD = "## Acceptance Criteria\n"


@pytest.fixture(autouse=True)
def repository(project):
    project.git("init", "-q")


@pytest.mark.parametrize("edited_since", ["", "# Title\r\n\r\n"])
@pytest.mark.parametrize(
    ("before", "verb", "after"),
    [
        ("- [~] #1 a\n- [ ] #2 b", "tick a.md:3", "- [~] #1 a\n- [x] #2 b"),
        ("> 1. [~] a [ ]\n", "tick a.md:2", "> 1. [x] a [ ]\n"),
        ("- [X] a\n", "tick a.md:2 --off", "- [ ] a\n"),
        ("- [ ] #1 a test\n", "retype a.md:2 manual", "- [ ] #1 [manual] a test\n"),
        ("- [ ] \\[test\\] a\n", "retype a.md:2 review", "- [ ] \\[review\\] a\n"),
        ("- [ ] `[manual]` a\n", "retype a.md:2 test", "- [ ] `[test]` a\n"),
        ("1. a\n", "retype a.md:2 review", "1. [review] a\n"),
        ("* [x] a\n  - [ ] b", "add-item a.md c", "* [x] a\n  - [ ] b\n* [ ] [review] c"),
        ("1. a\n\nEnd\n", "add-item a.md b --kind manual", "1. a\n2. [manual] b\n\nEnd\n"),
        (
            "- [ ] #1 a\n  ```\n  b\n  ```\n<!-- AC:END -->\n",
            "add-item a.md c",
            "- [ ] #1 a\n  ```\n  b\n  ```\n- [ ] #2 [review] c\n<!-- AC:END -->\n",
        ),
    ],
)
def test_edit_and_undo(project, before, verb, after, edited_since):
    before, after = ((HEAD + text).replace("\n", "\r\n") for text in (before, after))
    project.write("a.md", before)
    assert project.json(*verb.split())["written"]
    assert project.read("a.md") == after
    project.write("a.md", edited_since + after)
    project.ok("undo")
    assert project.read("a.md") == edited_since + before


def test_a_plan_is_ticked(project):
    plan = "# Plan\n\n### Task 1: Fares\n\n**Acceptance Criteria:**\n- [ ] Fares add up\n"
    project.write("a.md", plan)
    project.ok("tick", "a.md:6")
    assert project.read("a.md") == plan.replace("[ ]", "[x]")


@pytest.mark.parametrize("start", ["# T\n", "# T\n\n" + HEAD])
def test_the_first_item(project, start):
    project.write("a.md", start)
    project.ok("add-item", "a.md", "[test] It builds:\n`make`")
    assert project.read("a.md") == f"# T\n\n{HEAD}\n- [ ] [test] It builds: `make`\n"


@pytest.mark.parametrize(
    ("verb", "reason"),
    [
        (("retype", "a.md:2", "review"), "only the architect"),
        (("tick", "a.md:2"), "no checkbox"),
        (("add-item", "a.md", " "), "empty"),
        (("add-item", "a.md", "b <!-- @verdict:met -->"), "would not read back"),
        (("add-item", "b.md", "b"), "not a file"),
    ],
)
def test_refusals(project, monkeypatch, verb, reason):
    monkeypatch.setenv("CRITERIA_REVIEW_ROLE", "agent")
    project.write("a.md", HEAD + "1. [manual] a\n")
    result = project.run(*verb)
    assert result.code and reason in result.err
    assert project.read("a.md") == HEAD + "1. [manual] a\n"


def test_undo_keeps_a_later_mark(project):
    project.write("a.md", HEAD + "- [ ] a\n")
    project.ok("tick", "a.md:2")
    project.write("a.md", HEAD + "- [~] a\n")
    assert "changed the checkbox" in project.run("undo").err


@pytest.mark.parametrize(
    ("items", "rules"),
    [
        ("- [ ] a\n- [ ] [test] `make`\n- [ ] [test](x.md) b", []),
        ("- [ ] [test] a", ["no-command"]),
        ("- [ ] [manual] a because.", ["unjustified-manual"]),
        ("- [ ] [manual] It reads well, because I say", ["manual-opinion"]),
        ("- [ ] **[Test]** a\n- [ ]  [test] b\n- [ ] [review] [test] c", ["near-miss-tag"] * 2),
        ("- [ ] docs/guides/a.md exists", ["untried-guide"]),
        ("- [ ] A runbook exists\n- [ ] [manual] Follow it, because it takes a till", []),
        ("- [ ] a\n- b\n```", ["not-an-item", "unclosed-fence"]),
    ],
)
def test_lint_warns(project, items, rules):
    project.write("docs/a.md", HEAD + items)
    project.write("docs/other.md", "```\nnever closed")
    for paths in ((), ("docs/a.md",)):
        findings = project.json("lint", *paths)["findings"]
        assert [(f["rule"], f["level"]) for f in findings] == [(r, "warning") for r in rules]
