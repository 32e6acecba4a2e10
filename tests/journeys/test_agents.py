"""The journeys of acceptance/agents.md."""

import json
import re

from .ferry import AGENT, FARES, ONE, as_agent, derived_scenarios
from .scenarios import journey


def test_a_question_gets_its_answer(project):
    with journey("AGENT-ASK-001") as step:
        with step("Given an agent that has asked about a scenario and is waiting"):
            project.write(FARES, derived_scenarios(ONE))
            assert as_agent(project, "ask", ONE, "--message", "Do children pay?").code == 0
            waiting = project.spawn("wait", ONE, "--timeout", 60, "--json", env=AGENT)
        with step("When the architect answers with a note"):
            project.ok("note", ONE, "--message", "Half fare.")
        with step("Then the agent is told that the scenario was answered"):
            (item,) = json.loads(waiting.communicate(timeout=90)[0])["items"]
            assert (waiting.returncode, item["outcome"]) == (0, "answered")
        with step("And the document holds the question and the answer"):
            assert "Do children pay?" in project.read(FARES) and "Half fare." in project.read(FARES)


def test_an_unread_note_is_not_cleared(project):
    with journey("AGENT-HANDLED-001") as step:
        with step("Given an agent that has read the architect's note on a scenario"):
            project.write(FARES, derived_scenarios(ONE))
            project.ok("note", ONE, "--message", "Name the fare.")
            (read,) = as_agent(project, "notes", "--json").json()["items"]
        with step("And a second note that the architect has written since"):
            project.ok("note", ONE, "--message", "And the currency.")
        with step("When the agent marks what it read as handled"):
            result = as_agent(project, "handled", ONE, "--seen", read["token"])
        with step("Then it is refused"):
            assert result.code == 1
        with step("And both notes are still in the document"):
            text = project.read(FARES)
            assert "Name the fare." in text and "And the currency." in text


def test_an_agent_cannot_accept(project):
    with journey("AGENT-ROLE-001") as step:
        with step("Given a derived scenario"):
            before = derived_scenarios(ONE)
            project.write(FARES, before)
        with step("When an agent tries to accept it"):
            result = as_agent(project, "accept", ONE)
        with step("Then the agent is refused and told to ask"):
            assert result.code == 1 and re.search(r"\bask\b", result.err)
        with step("And the document is unchanged"):
            assert project.read(FARES) == before
