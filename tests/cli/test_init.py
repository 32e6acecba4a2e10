from criteria_review.review.starting import EXAMPLE_SOURCE


def test_an_empty_repository_gets_one_example_that_passes_lint(project):
    assert project.json("init")["created"] == [EXAMPLE_SOURCE]
    assert project.run("lint", "--strict").code == 0
    again = project.json("init")
    assert (again["created"], again["found"][0]["items"]) == ([], 1)


def test_what_is_there_is_reported_and_nothing_is_written(project):
    kiro = "### Requirement 1\n#### Acceptance Criteria\n1. WHEN idle THEN the till SHALL lock\n"
    project.write(".kiro/specs/lock/requirements.md", kiro)
    project.write("backlog/tasks/task-1 - Lock.md", "## Acceptance Criteria\n- [ ] #1 It locks\n")
    found = [(each["format"], each["tab"], each["items"]) for each in project.json("init")["found"]]
    assert found == [("Kiro", "Scenarios", 1), ("Backlog.md", "Checks", 1)]
    assert not (project.root / "acceptance").exists()


def test_a_file_in_the_way_is_kept(project):
    project.write(EXAMPLE_SOURCE, "Mine\n")
    assert (project.run("init").code, project.read(EXAMPLE_SOURCE)) == (1, "Mine\n")
