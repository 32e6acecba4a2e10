"""Many copies of the installed command writing to one file at once."""

from support import CASES
from support.project import scenario


def accept_at_once(project, before, ids):
    path = project.write("acceptance/a.md", before)
    processes = [project.spawn("accept", item_id) for item_id in ids]
    results = [(process.communicate(timeout=120)[1], process.returncode) for process in processes]
    assert [result for result in results if result[1]] == []
    assert [entry.name for entry in path.parent.iterdir()] == ["a.md"]
    return project.without_fingerprints("acceptance/a.md")


def test_thirty_processes_all_succeed_and_all_their_changes_are_there(project):
    ids = [f"FARE-PAY-{number:03}" for number in range(1, 31)]
    before = "".join(scenario(f"@{item_id} @status:derived", item_id) for item_id in ids)
    assert accept_at_once(project, before, ids) == before.replace(":derived", ":accepted")


def test_case_concurrent_writers(project):
    before = (CASES / "concurrent-writers.md").read_text()
    ids = [f"LOCKER-OPEN-{number:03}" for number in range(1, 9)]
    assert accept_at_once(project, before, ids) == before.replace(":derived", ":accepted")
