import json

import pytest

from support.project import scenario

FILE = ".criteria/plan-fix-fares.json"
A, B, C = "FARE-TAP-001", "FARE-TAP-002", "FARE-TAP-003"


@pytest.fixture(autouse=True)
def fares(project):
    tags = [f"@{A} @status:derived", f"@{B} @status:verified", f"@{C} @status:proposed"]
    project.write("acceptance/a.md", "".join(scenario(t, then=t[1:13]) for t in tags))
    project.write("acceptance/b.md", scenario("@Gate-1 @status:accepted") + scenario("", "Bare"))
    project.commit()
    project.git("switch", "-qc", "fix/fares")


def stored(project):
    return json.loads(project.read(FILE))


@pytest.mark.parametrize("dash", [["-"], []])
def test_ids_are_picked_from_text(project, dash):
    text = f"\ufeff- [ ] {B}, then ({A}) and {B}\r\n@gate-1\nNO-SUCH-001\n{A}0"
    report = project.ok("plan", "set", *dash, "--json", stdin=text).json()
    assert (report["unknown"], report["withoutId"]) == (["NO-SUCH-001"], [f"{A}0"])
    assert stored(project) == {"tasks": [{"task": None, "source": None, "ids": [B, A, "Gate-1"]}]}
    assert project.run("plan", "set", *dash).code == 2 and project.json("plan")["total"] == 3


def test_adding_keeps_unknown_keys_and_reads_a_lone_task(project):
    project.write(FILE, json.dumps({"task": "Tap", "ids": [A], "owner": "é"}))
    project.ok("plan", "add", A, B, "--source", "T-1")
    first = {"task": "Tap", "source": "T-1", "ids": [A, B]}
    assert stored(project) == {"owner": "é", "tasks": [first]}
    project.write(FILE, json.dumps({"owner": "é", "tasks": [{**first, "due": 1}]}))
    project.ok("plan", "add", A, "--task", "tap")
    assert [task["ids"] for task in stored(project)["tasks"]] == [[A, B], [A]]
    assert project.json("plan")["total"] == 2
    project.ok("plan", "set", C, "--task", "Tap")
    assert stored(project)["tasks"] == [{"task": "Tap", "source": None, "ids": [C], "due": 1}]
    assert stored(project)["owner"] == "é"
    assert [project.json("plan", "clear")["cleared"] for _ in range(2)] == [True, False]


def test_concurrent_adds_all_survive(project):
    adding = [project.spawn("plan", "add", A, "--task", f"t{n}") for n in range(8)]
    assert [process.communicate()[1] for process in adding] == [""] * 8
    assert sorted(task["task"] for task in stored(project)["tasks"]) == [f"t{n}" for n in range(8)]


def test_the_gate_passes_only_when_all_is_settled(project):
    assert "no plan" in project.run("plan", "check").err
    project.write(FILE, '{"ids": []}')
    assert project.run("plan", "check").code == 1
    project.ok("plan", "set", A, B)
    assert project.run("plan", "check").code == 1
    project.ok("accept", A)
    assert "2/2" in project.ok("plan", "check").out
    assert project.json("plan", "next")["item"] is None
    text = project.read("acceptance/a.md")
    for edited, word in ((f"Then not {A}", "changed"), (None, "orphan")):
        after = text.replace(f"Then {A}", edited) if edited else text.replace(A, "FARE-NEW-001")
        project.write("acceptance/a.md", after)
        result = project.run("plan", "check")
        assert result.code == 1 and word in result.out and B not in result.out


def test_an_id_held_twice_is_settled_only_if_both_are(project):
    project.write("acceptance/c.md", scenario(f"@{B} @status:derived"))
    project.ok("plan", "set", B)
    assert project.run("plan", "check").code == 1
    assert "acceptance/c.md" in project.ok("plan", "next").out


def test_tasks_narrow_the_queue_and_next(project):
    project.ok("plan", "set", B, C, "--task", "Tap", "--source", "T-1")
    project.ok("plan", "add", A, "--task", "Tap out")
    items = project.json("queue", "--plan")["items"]
    assert [(i["id"], i["planTask"], i["planSource"]) for i in items] == [
        (A, "Tap out", None),
        (B, "Tap", "T-1"),
        (C, "Tap", "T-1"),
    ]
    assert project.json("queue", "--task", "OUT")["total"] == 1
    assert project.ok("plan", "next", "--task", "tap").out == project.ok("show", C).out
    for verb in ("queue", "manifest", "plan", "plan next", "plan check"):
        for name, words in (("ta", "several tasks"), ("tip", "no task"), ("", "no task")):
            result = project.run(*verb.split(), "--task", name)
            assert result.code == 1 and words in result.err


@pytest.mark.parametrize(
    "text", ["{", "[]", "{}", '{"tasks": 1}', '{"tasks": [{}]}', '{"ids": [], "task": 1}']
)
def test_a_damaged_plan_is_an_error_and_is_left_alone(project, text):
    project.write(FILE, text)
    for words in (["plan", "add", A], ["plan", "check"], ["queue", "--plan"], ["manifest"]):
        result = project.run(*words)
        assert result.code == 1 and f"{FILE}:" in result.err and project.read(FILE) == text


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("criteria.json", {"emit": {"format": "go"}}, ":3: emit.format must be one of"),
        ("criteria.json", {"emit": {"output": "a"}}, ":3: unknown setting 'emit.output'"),
        ("criteria.json", {"standard": {"showReference": "no"}}, "must be true or false"),
        ("criteria.local.json", {"publish": {"target": 1}}, "publish.target must be text"),
    ],
)
def test_bad_nested_settings_are_errors(project, name, content, words):
    project.write("criteria.json", '{"emit": {"out": null, "format": "python"}}')
    project.ok("plan", "set", B)
    project.write(name, json.dumps(content, indent=2))
    for verb in ("plan check", "queue", "manifest"):
        result = project.run(*verb.split())
        assert result.code == 1 and words in result.err


def test_the_manifest_covers_the_plan_a_change_or_everything(project):
    def covered(*flags):
        content = project.json("manifest", *flags)
        return content["scope"], [item["id"] for item in content["items"]]

    project.write(f"qa/videos/{A}.webm", "clip")
    everything = "everything", [A, B, C, "Gate-1", None]
    assert covered() == everything
    project.ok("plan", "set", C, A, "--task", "Tap")
    assert covered() == ("the plan", [C, A]) and covered("--all") == everything
    assert covered("--task", "t") == ("Tap", [C, A])
    project.write("acceptance/b.md", project.read("acceptance/b.md").replace("Bare", "Plain"))
    assert covered("--since", "main") == ("changed since main", ["Gate-1", None])
    assert project.run("manifest", "--since", "mian").code == 1
    for _ in range(2):
        assert f"no recording: {C}" in project.ok("manifest", "--out", "out/m.json").out
    content = json.loads(project.read("out/m.json"))
    assert content["counts"] == {"scenarios": 2, "recorded": 1, "missing": 1}
    assert content["items"][1]["video"] == {"file": f"{A}.webm", "how": "local"}
    assert project.run("manifest", "--out", "acceptance/a.md").code == 1


def test_the_manifest_owns_up_to_orphans_and_changed_wording(project):
    project.ok("plan", "set", A, C)
    project.ok("accept", A)
    text = project.read("acceptance/a.md").replace(f"Then {A}", "Then no")
    project.write("acceptance/a.md", text.replace(C, "FARE-NEW-001"))
    content = project.json("manifest")
    assert content["orphans"] == [C] and content["items"][0]["changed"] is True


@pytest.mark.parametrize("action", ["set", "add"])
def test_naming_no_scenario_leaves_the_plan_alone(project, action):
    project.ok("plan", "set", A, B, "--task", "Tap")
    before = project.read(FILE)
    result = project.run("plan", action, "FARE-TPA-001", "words", "--task", "Other")
    assert result.code == 1 and "FARE-TPA-001" in result.err and "words" in result.err
    assert project.read(FILE) == before


def test_setting_says_what_it_dropped(project):
    project.ok("plan", "set", A, B)
    assert project.json("plan", "add", C)["dropped"] == []
    assert f"dropped from the plan: {A} {C}\n" in project.ok("plan", "set", B).out
