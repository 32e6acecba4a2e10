"""Reading JSON and YAML files as people save them, with errors that name file and line."""

import json
from typing import Any

from ..model.errors import Refusal
from ..model.limits import NESTING
from ..parsers.text import decode
from ..writers.files import describe, read_file


def read_text(path: str) -> str | None:
    """Give a file's text with plain line endings, or None if there is no such file."""
    try:
        return text_of(path, read_file(path))
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise Refusal(f"{path} cannot be read: {describe(error)}") from error


def text_of(path: str, data: bytes) -> str:
    try:
        return "".join(line + "\n" for line in decode(data).lines())
    except UnicodeDecodeError:
        raise Refusal(f"{path} is not readable text; save it as UTF-8") from None


def parse_json(path: str, text: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise Refusal(f"{path}:{error.lineno}: {error.msg.lower()}; correct the JSON") from None
    except RecursionError:
        raise Refusal(f"{path} nests past {NESTING} levels; flatten it") from None
    except ValueError as error:
        raise Refusal(f"{path}: {error}; correct the JSON") from None


def parse_yaml(path: str, text: str, first_line: int = 1) -> Any:
    """Give plain values. `first_line` is where the text starts in its file."""
    from ruamel.yaml import YAML, YAMLError

    try:
        return YAML(typ="safe", pure=True).load(text)
    except (YAMLError, ValueError, TypeError) as error:
        mark = getattr(error, "problem_mark", None)
        cause = str(getattr(error, "problem", None) or error).partition("\n")[0]
        line = first_line + (mark.line if mark else 0)
        raise Refusal(f"{path}:{line}: {cause}; correct the YAML") from None
    except RecursionError:
        raise Refusal(f"{path} nests past {NESTING} levels; flatten it") from None


def line_of(text: str, key: object) -> int:
    """Give the line on which a key most likely stands, for an error message."""
    for number, line in enumerate(text.split("\n"), 1):
        if f'"{key}"' in line or line.lstrip(" \t-").startswith(f"{key}:"):
            return number
    return 1
