import pytest

from support.project import COMMAND, scenario
from support.station import opened
from support.tmux import Tmux

FARES = "acceptance/fa res;.md"
START = "".join(scenario(f"@FARE-TAP-00{n} @status:derived", f"Tap {n}") for n in (1, 2, 3))


@pytest.fixture
def fares(project):
    project.write(FARES, START)
    project.commit()
    return project


def reword(project):
    project.write(FARES, project.read(FARES).replace("a rider", "a pensioner", 1))


async def test_a_changed_scenario_shows_its_diff_and_its_history(fares):
    fares.ok("accept", "FARE-TAP-001")
    fares.commit()
    reword(fares)
    async with opened(fares) as station:
        await station.sees("[-rider-]")
        assert "CHANGED" in station.screen() and "{+pensioner+}" in station.screen()
        await station.press("i")
        await station.sees("History of FARE-TAP-001")
        await station.press("escape", "a")
    assert fares.json("show", "FARE-TAP-001")["changed"] is False


async def test_a_returned_item_shows_what_was_asked_and_the_diff_since(fares):
    fares.ok("note", "FARE-TAP-001", "--message", "Who rides?")
    reword(fares)
    fares.ok("handled", "FARE-TAP-001", "--message", "Named them")
    async with opened(fares) as station:
        await station.sees("Who rides?")
        assert "{+pensioner+}" in station.screen() and "Named them" in station.screen()


async def test_evidence_ages_and_findings_show(fares):
    fares.ok("verify", "FARE-TAP-001")
    fares.write(FARES, fares.read(FARES).replace("Tap 2", "It is user-friendly"))
    fares.commit()
    async with opened(fares) as station:
        await station.sees("1 commit ago")
        await station.press("j")
        await station.sees("vague")


async def test_a_bulk_action_asks_once_and_is_undone_as_one(fares):
    async with opened(fares) as station:
        await station.press("x", "x", "a")
        await station.sees("Accept: 2 items?")
        await station.press("a", "n")
        assert fares.read(FARES) == START
        await station.press("X", "a", "y")
        assert fares.read(FARES).count("accepted") == 3
        await station.press("u")
        assert (fares.read(FARES), station.selected) == (START, "FARE-TAP-001")


async def test_a_bulk_action_refuses_words_that_changed_after_they_were_chosen(fares):
    async with opened(fares) as station:
        await station.press("X")
        reword(fares)
        await station.sees("pensioner")
        await station.press("a", "y")
        await station.sees("was reworded")
    assert "accepted" not in fares.read(FARES)


async def test_tracking_and_the_filter_for_uncommitted_work(fares):
    fares.write(FARES, START + scenario("", "New"))
    async with opened(fares) as station:
        await station.press("s", *"uncommitted", "enter", "t")
        assert (station.selected, "Tap 1" in station.screen()) == ("FARE-TAP-004", False)
        reword(fares)
        await station.sees("Tap 1")


def test_e_opens_the_users_editor_at_the_line(fares, home):
    editor = home / "my editor"
    editor.write_text('#!/bin/sh\necho "at $2"; read word; sed -i.old "s/rider/$word/" "$3"\n')
    editor.chmod(0o755)
    fares.write(".criteria-review.yaml", "editor: 'false'\n")
    with Tmux([COMMAND], fares.root, env={"VISUAL": f"'{editor}' -x"}) as terminal:
        terminal.wait_for("Tap 2")
        terminal.keys("j", "e")
        terminal.wait_for("at +11")
        terminal.keys("tourist", "Enter")
        terminal.wait_for("Given a tourist")
