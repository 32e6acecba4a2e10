"""Opening a pane beside the caller's."""

import os
import subprocess
from contextlib import suppress


def split(command: list[str], folder: str) -> bool:
    """Run a command in a new pane, leaving the focus where it is. Say whether that worked."""
    if not os.environ.get("TMUX"):
        return False
    pane = os.environ.get("TMUX_PANE")
    # The folder is inherited, not named: tmux would expand `#(...)` in it. It also takes a word's
    # final semicolon as the end of a command.
    words = [word[:-1] + "\\;" if word.endswith(";") else word for word in command]
    request = ["tmux", "split-window", "-h", "-d", *(["-t", pane] if pane else []), *words]
    with suppress(OSError, subprocess.SubprocessError):
        environment = {**os.environ, "PWD": folder}
        done = subprocess.run(request, cwd=folder, env=environment, capture_output=True, timeout=5)
        return done.returncode == 0
    return False
