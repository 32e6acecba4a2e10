"""Verbs that steer, stop and report on the open workstations."""

import json
import time
from argparse import Namespace
from collections.abc import Callable
from typing import Any

from .. import VERSION
from ..model.errors import Refusal, UsageError
from ..model.text import counted
from ..review.steering import FILTER_KEYS, Steer, checked
from ..workspace import sockets
from ..workspace.scope import Scope, working_folder
from .command import IN, IN_PROJECT, ITEM, JSON, SERVER_FLAGS, command, option
from .inputs import message_of
from .output import say, say_json, warn

NONE_OPEN = "no workstation is open"
_UNHEALTHY = 2
_CLOSING_SECONDS = 5


def send(steer: Steer) -> int:
    """Give the number of workstations that took the request."""
    request = {"do": "steer", **checked(steer._asdict())._asdict()}
    if len(json.dumps(request)) > sockets.MOST_BYTES:
        raise UsageError(f"that is over the {sockets.MOST_BYTES >> 10} KB limit; send less")
    replies = sockets.broadcast(request)
    listeners = sum(bool(reply and reply.get("ok")) for reply in replies)
    if listeners < len(replies):
        warn(f"{counted(len(replies) - listeners, 'workstation')} did not answer")
    return listeners


def _steer(arguments: Namespace, steer: Steer) -> int:
    root = Scope(arguments.project).tree_of(working_folder()).root
    listeners = send(steer._replace(project=arguments.project_name, root=root))
    if not listeners:
        raise Refusal(f"{NONE_OPEN} to steer; `criteria-review here` opens one")
    return listeners


@command(
    option("--message", "TEXT", "a line to show; - reads it from stdin"),
    option("--filter", "KEY=VALUE,...", f"what to list, by {', '.join(FILTER_KEYS)}"),
    option("--highlight", "ID,...", "items to mark in the list"),
    option("--focus", "ID", "the item to select"),
    IN,
    JSON,
    *SERVER_FLAGS,
    examples=('push --message "Refunds are ready" --filter search=refund --focus REF-PART-001',),
)
def push(arguments: Namespace) -> None:
    names = arguments.highlight
    steer = Steer(
        message_of(arguments),
        None if arguments.filter is None else _pairs(arguments.filter),
        None if names is None else [name.strip() for name in names.split(",") if name.strip()],
        arguments.focus,
    )
    report = {
        "ok": True,
        "listeners": _steer(arguments, steer),
        "focus": steer.focus,
        "project": arguments.project_name,
        "filter": steer.filter,
        "highlight": steer.highlight,
        "message": steer.message,
        "reload": True,
    }
    say_json(report, compact=True)


def _pairs(text: str) -> dict[str, str]:
    pairs = [part.partition("=") for part in text.split(",") if part.strip()]
    if not all(equals for _, equals, _ in pairs):
        raise UsageError(f"--filter takes KEY=VALUE pairs such as status=derived, not {text!r}")
    return {key.strip().lower(): value.strip() for key, _, value in pairs}


@command(ITEM, IN_PROJECT, JSON, *SERVER_FLAGS, examples=("focus CART-MERGE-002",))
def focus(arguments: Namespace) -> None:
    listeners = _steer(arguments, Steer(focus=arguments.item))
    say_json({"ok": True, "focused": arguments.item, "listeners": listeners}, compact=True)


@command(JSON, *SERVER_FLAGS)
def status(arguments: Namespace) -> int:
    replies = sockets.broadcast({"do": "status"})
    answered = [reply for reply in replies if reply and reply.get("ok")]
    silent = len(replies) - len(answered)
    if arguments.json:
        say_json({"listeners": len(answered), "notAnswering": silent, "workstations": answered})
    else:
        for line in map(_described, answered) if replies else [NONE_OPEN]:
            say(line)
        if silent:
            say(f"{counted(silent, 'workstation')} not answering")
    if not replies:
        return 1
    return _UNHEALTHY if silent or any(r.get("version") != VERSION for r in answered) else 0


def _described(reply: dict[str, Any]) -> str:
    stale = "" if reply.get("version") == VERSION else "; `criteria-review restart` updates it"
    return (
        f"open on {reply.get('showing')} (pid {reply.get('pid')}, version {reply.get('version')})"
        + "; a note is being typed" * bool(reply.get("typing"))
        + stale
    )


@command(JSON, *SERVER_FLAGS)
def stop(arguments: Namespace) -> None:
    _report_closed(arguments, "stopped", _close("stop"))


@command(JSON, *SERVER_FLAGS)
def restart(arguments: Namespace) -> int | None:
    if restarted := _close("restart"):
        settles(lambda: len(sockets.paths()) >= restarted)
        return _report_closed(arguments, "restarted", restarted)
    from .workstation import bring_up

    return bring_up(arguments, None)


def _close(how: str) -> int:
    replies = sockets.broadcast({"do": how})
    closing = {reply.get("socket") for reply in replies if reply}
    if not settles(lambda: closing.isdisjoint(sockets.paths())) or None in replies:
        raise Refusal("a workstation is busy or suspended; it will close when it carries on")
    return len(replies)


def _report_closed(arguments: Namespace, done: str, count: int) -> None:
    if arguments.json:
        say_json({"ok": True, done: count})
    else:
        say(f"{done} {counted(count, 'workstation')}; any draft is kept" if count else NONE_OPEN)


def settles(reached: Callable[[], bool]) -> bool:
    deadline = time.monotonic() + _CLOSING_SECONDS
    while not (done := reached()) and time.monotonic() < deadline:
        time.sleep(0.02)
    return done
