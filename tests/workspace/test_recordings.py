import json
import os

import pytest

from support.project import Project, scenario

ID = "FARE-TAP-001"


@pytest.fixture
def fares(project):
    project.write("acceptance/fares.md", scenario(f"@{ID} @status:derived"))
    return project


def found(project):
    video = project.json("show", ID)["video"]
    return video and (os.path.relpath(video["file"], project.root), video["how"])


def test_each_place_beats_those_after_it(fares, monkeypatch):
    fares.commit()
    fares.git("remote", "add", "origin", "git@example.invalid:port/boats.git")
    monkeypatch.setenv("DEV_MEDIA_ROOT", str(fares.root / "media"))
    assert found(fares) is None
    for age, (name, how) in enumerate(
        [
            ("reel/fareTap001.mp4", "matched"),
            ("web/test-results/shop-fare_tap-001-chromium/video.webm", "matched"),
            ("media/boats/videos/FARE-TAP-001.webm", "master"),
            ("qa/videos/fare-tap-001-one-tap.webm", "local"),
            ("qa/videos/FARE-TAP-001.MOV", "local"),
            ("qa/videos/FARE-TAP-001.webm", "local"),
        ]
    ):
        os.utime(fares.write(name, "x"), (age, age))
        assert found(fares) == (name, how)


def test_a_longer_id_keeps_its_own_recording(fares):
    names = ("qa/videos/FARE-TAP-0010", "reel/fare-tap-0010/video", "reel/warfare-tap-001")
    for name in names:
        fares.write(name + ".webm", "x")
    assert found(fares) is None
    fares.write("playwright-report/fare-tap-001-2/video.webm", "x")
    assert "(matched, not named; just made)" in fares.ok("show", ID).out


def test_the_folder_comes_from_the_most_personal_setting(fares, home):
    registry = {"projects": [{"name": "ferry", "path": str(fares.root), "videoDir": "b"}]}
    for folder, owner, name, content in [
        ("a", fares, "criteria.json", {"videoDir": "a"}),
        ("b", Project(home), ".config/criteria-review/config.json", registry),
        ("c", fares, "criteria.local.json", {"videoDir": "c"}),
    ]:
        fares.write(f"{folder}/{ID}.mp4", "x")
        owner.write(name, json.dumps(content))
        assert found(fares) == (f"{folder}/{ID}.mp4", "local")


def test_a_worktree_shares_its_clones_library(fares, home, tmp_path):
    fares.commit()
    fares.git("worktree", "add", "-q", str(tmp_path / "caps"))
    Project(home).write(".config/dev-media.json", json.dumps({"root": str(tmp_path / "m")}))
    Project(tmp_path).write(f"m/ferry/videos/{ID}.webm", "x")
    assert found(Project(tmp_path / "caps")) == (f"../m/ferry/videos/{ID}.webm", "master")
