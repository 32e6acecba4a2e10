"""The small project that the journeys review."""

import pytest

from support.project import scenario

FARES = "acceptance/fares.md"
ONE, TWO = "FARE-TAP-001", "FARE-TAP-002"
AGENT = {"CRITERIA_REVIEW_ROLE": "agent"}


def derived_scenarios(*ids):
    return "".join(scenario(f"@{name} @status:derived", f"Fare {name}") for name in ids)


def queued(project):
    return [item["id"] for item in project.json("queue")["items"]]


def as_agent(project, *words):
    with pytest.MonkeyPatch.context() as patch:
        for name, value in AGENT.items():
            patch.setenv(name, value)
        return project.run(*words)
