"""Where the user's own settings, cache and state live, following XDG."""

import os
import zlib

APPLICATION = "criteria-review"


def home() -> str:
    """Give the home folder, or a private stand-in for a user who has none."""
    folder = os.path.expanduser("~")
    return folder if os.path.isabs(folder) and os.path.isdir(folder) else private_temporary()


def private_temporary() -> str:
    """Give a folder in the temporary area that only this user can enter."""
    folder = os.path.join(os.environ.get("TMPDIR") or "/tmp", f"{APPLICATION}-{os.getuid()}")
    os.makedirs(folder, 0o700, exist_ok=True)
    status = os.lstat(folder)
    if status.st_uid != os.getuid() or status.st_mode & 0o077:
        raise PermissionError(13, "it is open to other users", folder)
    return folder


def _base(variable: str, default: str) -> str:
    chosen = os.environ.get(variable, "")
    base = chosen if os.path.isabs(chosen) else os.path.join(home(), default)
    return os.path.join(base, APPLICATION)


def settings_file() -> str:
    return os.path.join(_base("XDG_CONFIG_HOME", ".config"), "settings.yaml")


def registry_file() -> str:
    """The Node tool ignores XDG, and both tools must see one registry."""
    return os.path.join(home(), ".config", APPLICATION, "config.json")


def cache_folder(root: str) -> str:
    return os.path.join(_base("XDG_CACHE_HOME", ".cache"), _checkout_name(root))


def state_folder(root: str) -> str:
    return os.path.join(_base("XDG_STATE_HOME", ".local/state"), _checkout_name(root))


def socket_folder() -> str:
    return os.path.join(home(), ".local", "state", APPLICATION, "run")


def _checkout_name(root: str) -> str:
    path = os.fsencode(root)
    name = "".join(c for c in os.path.basename(root)[:40] if c.isascii() and c.isalnum())
    return f"{name}-{zlib.crc32(path):08x}{zlib.adler32(path):08x}"
