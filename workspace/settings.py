"""Settings: ours in YAML, and the Node tool's `criteria.json` and `criteria.local.json`."""

import os
from collections.abc import Callable
from typing import Any

from ..model.errors import Refusal
from . import locations
from .datafiles import line_of, parse_json, parse_yaml, read_text

PROJECT_FILE = ".criteria-review.yaml"
SHARED_FILE, LOCAL_FILE = "criteria.json", "criteria.local.json"

_OURS = {"theme": str, "keys": dict, "lint": dict, "clipboard": str, "editor": str}
_SHARED = {
    "emit": dict,
    "terms": str,
    "standard": dict,
    "extraDocs": str,
    "videoDir": str,
    "publish": dict,
}
_LOCAL = {"since": str, "limit": int, "videoDir": str, "publish": dict}
_KINDS = {
    str: "text",
    int: "a whole number",
    bool: "true or false",
    dict: "a mapping",
    list: "a list",
}


def load(root: str) -> dict[str, Any]:
    """Give our settings. The project's win over the user's, entry by entry within a mapping."""
    settings = load_personal()
    for key, value in _read(os.path.join(root, PROJECT_FILE), parse_yaml, _OURS).items():
        settings[key] = {**settings.get(key, {}), **value} if isinstance(value, dict) else value
    return settings


def load_personal() -> dict[str, Any]:
    return _read(locations.settings_file(), parse_yaml, _OURS)


def load_node(root: str) -> dict[str, Any]:
    """Give the Node tool's settings. The personal file wins."""
    shared, personal = load_node_files(root)
    return shared | personal


def load_node_files(root: str) -> tuple[dict[str, Any], dict[str, Any]]:
    shared = _read(os.path.join(root, SHARED_FILE), parse_json, _SHARED)
    return shared, _read(os.path.join(root, LOCAL_FILE), parse_json, _LOCAL)


def _read(path: str, parse: Callable[[str, str], Any], known: dict[str, type]) -> dict[str, Any]:
    text = read_text(path)
    content = parse(path, text) if text and text.strip() else None
    if text is None or content is None:
        return {}
    if not isinstance(content, dict):
        raise Refusal(f"{path}:1: settings must be a mapping of names to values")
    for key, value in content.items():
        place = f"{path}:{line_of(text, key)}"
        if key not in known:
            raise Refusal(f"{place}: unknown setting {key!r}; use {', '.join(known)}")
        if value is not None and type(value) is not known[key]:
            raise Refusal(f"{place}: {key} must be {_KINDS[known[key]]}")
    return {key: value for key, value in content.items() if value is not None}
