import json
import shutil

import pytest

from support.project import Project, scenario

FARES = "acceptance/fares.md"
ID = "FARE-TAP-001"


@pytest.fixture
def registry(home):
    return home / ".config" / "criteria-review" / "config.json"


@pytest.fixture
def worktree(project, tmp_path):
    project.write(FARES, scenario(f"@{ID} @status:derived"))
    project.commit()
    project.git("worktree", "add", "-qb", "caps", str(tmp_path / "caps" / "ferry"))
    return Project(tmp_path / "caps" / "ferry")


def test_unknown_keys_survive_and_here_is_idempotent(project, registry):
    entry = {"name": "boat", "path": str(project.root), "videoDir": "clips", "x": [1]}
    Project(registry.parent).write(
        registry.name, json.dumps({"mediaRoot": "/m", "projects": [entry]})
    )
    before = registry.read_bytes()
    assert "run `criteria-review`" in project.ok("here", "--port", "1", "--idle", "0").out
    assert registry.read_bytes() == before
    project.ok("here", ".", "ship")
    project.ok("remove", "nothing")
    assert json.loads(registry.read_text()) == {
        "mediaRoot": "/m",
        "projects": [{**entry, "name": "ship"}],
    }
    project.ok("remove", "ship")
    assert project.json("projects") == {"projects": []}


def test_a_damaged_registry_is_named_and_left_alone(project, registry):
    Project(registry.parent).write(registry.name, '{"projects": [\n,]}')
    result = project.run("add")
    assert result.code == 1 and "config.json:2:" in result.err
    assert registry.read_text() == '{"projects": [\n,]}'


def test_concurrent_registrations_all_survive(project):
    running = [project.spawn("add", ".", f"p{number}") for number in range(10)]
    assert [process.communicate()[1] for process in running] == [""] * 10
    assert len(project.json("projects")["projects"]) == 10


def test_a_worktree_and_its_clone_stay_apart(project, worktree, tmp_path):
    project.ok("here")
    worktree.ok("accept", ID)  # Unregistered, and the write still lands in this checkout.
    assert project.json("show", ID)["status"] == "derived"
    worktree.ok("here")
    listed = [
        (p["name"], p["branch"], p["counts"]["accepted"]) for p in project.json("list")["projects"]
    ]
    assert listed == [("ferry", "main", 0), ("caps-ferry", "caps", 1)]
    outside = Project(tmp_path / "outside")
    assert "several projects" in outside.run("flag", ID).err
    project.ok("flag", ID, "caps-ferry")
    assert "@looknow" in worktree.read(FARES) and "@looknow" not in project.read(FARES)
    shutil.rmtree(worktree.root)
    assert "(missing)" in outside.ok("projects").out
    assert outside.ok("flag", ID).json()["id"] == ID


def test_a_checkout_without_the_item_never_writes_to_another(project, worktree):
    project.ok("add")
    shutil.rmtree(worktree.root / "acceptance")
    assert worktree.run("accept", ID).code == 1
    assert "accepted" not in project.read(FARES)
