"""`trace --strict` on this repository, less the one fault that only a person can clear."""

from pathlib import Path

from support.project import Project


def test_every_scenario_of_ours_has_a_journey():
    (traced,) = Project(Path(__file__).parents[2]).run("trace", "--json").json()["projects"]
    assert traced["scenarios"] and traced["problems"] == []
    faults = {kind: ids for kind, ids in traced["faults"].items() if ids and kind != "unaccepted"}
    assert faults == {}
