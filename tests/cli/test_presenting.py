import pytest

from support.glossary import with_glossary
from support.project import scenario

TOUR = "# Grand tour\n<!-- scope: {} -->\n## Pay\n### Tap\n- @fare-tap-001 - Slowly\n{}"


def write(project, scope="partial", rest=""):
    with_glossary(project)
    project.write("presentations/tour.md", TOUR.format(scope, rest))


def test_show_and_place(project):
    write(project, rest="```\n@FARE-TAP-002\n```\n<!--\n@FARE-TAP-002\n-->\n")
    text = project.ok("present", "show", "GRAND").out
    assert "Pay > Tap" in text and "A Travel Card pays" in text and "Slowly" in text
    assert project.json("present")["presentations"][0]["placed"] == 1
    assert "Pay > Tap, after fare-tap-001" in project.ok("present", "place", "FARE-TAP-002").out
    assert "already placed" in project.ok("present", "place", "FARE-TAP-001").out
    assert project.run("present", "place", "NO-SUCH-001").code == 1


@pytest.mark.parametrize(
    ("scope", "rest", "rules"),
    [
        ("partial", "@FARE-TAP-001\n", []),
        ("partial", "@GONE-001\n", ["unknown-id"]),
        ("whole", "", ["unknown-scope"]),
        ("Complete", "", ["unplaced"]),
        ("complete", "<!-- excluded: dull -->\n@FARE-TAP-002\n", []),
        ("complete", "<!-- excluded: -->\n@FARE-TAP-002\n", ["no-reason"]),
        ("complete", "<!-- excluded: -->\n@FARE-TAP-002 - dull\n", []),
        ("complete", "<!-- excluded: -->\n## Next\n@FARE-TAP-002\n", []),
    ],
)
def test_check(project, scope, rest, rules):
    write(project, scope, rest)
    result = project.run("present", "check", "--json")
    assert [error["rule"] for error in result.json()["errors"]] == rules
    assert result.code == project.run("present", "check").code == bool(rules)
    assert ("fails" in project.ok("present", "list").out) == bool(rules)


def test_a_mistyped_name_is_an_error(project):
    assert "no presentations" in project.ok("present", "check").out
    assert project.run("present", "check", "tour").code == 1
    write(project)
    project.write("presentations/short.md", "# Short tour\n")
    codes = [project.run("present", "check", name).code for name in ("tuor", "tour", "tour.md")]
    assert codes == [1, 1, 0]


def test_no_break_spaces_are_spaces(project):
    write(project)
    clean = project.json("present", "show")
    project.write("presentations/tour.md", TOUR.format("partial", "").replace(" ", "\xa0"))
    assert project.json("present", "show") == clean


def test_a_line_that_nearly_places_is_remarked_on(project):
    project.write("acceptance/z.md", scenario("@FARE-TAP-001 @status:derived"))
    project.write(
        "presentations/z.md", "# Z\n- @FARE-TAP-001 no dash\n- **@FARE-TAP-001**\n@kim hi"
    )
    remarks = project.json("present", "check", "z.md")["remarks"]
    assert [(each["line"], each["rule"]) for each in remarks] == [(n, "not-placed") for n in (2, 3)]


def test_gates_do_not_pass_over_scenarios_that_a_comment_has_swallowed(project):
    with_glossary(project)
    project.write("presentations/z.md", "# Z\n@FARE-TAP-001")
    gates = ("present", "check", "z.md"), ("terms", "check")
    assert [project.run(*gate).code for gate in gates] == [0, 0]
    project.write("acceptance/z.md", "<!-- oops\n" + scenario("@A-B-001 @status:derived", "{x}"))
    for gate in gates:
        result = project.run(*gate)
        assert result.code == 1 and "could not be checked" in result.err
