"""A real mpv window, in a process of its own."""

import os
import shutil
import subprocess
import sys

from ...model.errors import Refusal
from .containers import SAFE_OPTIONS, flaw_in


def has_display() -> bool:
    local_mac = sys.platform == "darwin" and not os.environ.get("SSH_CONNECTION")
    return local_mac or bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def open_window(path: str, start: float = 0.0) -> subprocess.Popen[bytes]:
    if not has_display():
        raise Refusal(f"there is no display for a window; the recording is {path}")
    if flaw := flaw_in(path):
        raise Refusal(flaw[0].lower() + flaw[1:])
    program = shutil.which("mpv")
    if program is None:
        raise Refusal("a window needs the mpv program; install it with apt install mpv")
    options = {**SAFE_OPTIONS, "terminal": "no", "keep-open": "yes", "start": f"{start:.2f}"}
    flags = [f"--{name}={value}" for name, value in options.items()]
    quiet = subprocess.DEVNULL
    return subprocess.Popen([program, *flags, "--", path], stdin=quiet, stdout=quiet, stderr=quiet)


def close_window(window: subprocess.Popen[bytes]) -> None:
    window.terminate()
    try:
        window.wait(1)
    except subprocess.TimeoutExpired:
        window.kill()
        window.wait()
