"""Scenarios as JSON, laid out as JavaScript's `JSON.stringify(value, null, 2)` would."""

import re
from collections.abc import Sequence
from json.encoder import encode_basestring as _string

from ..model.emitted import STANDARD_VERSION, Emission, Emitted, Untracked


def render(emission: Emission) -> str:
    # `json.dumps` with an indent runs in pure Python, several times slower than this.
    text = f"""{{
  "standardVersion": {_string(STANDARD_VERSION)},
  "scenarios": {_array(list(map(_scenario, emission.scenarios)), "  ")},
  "untracked": {_array(list(map(_untracked, emission.untracked)), "  ")}
}}
"""
    try:
        text.encode()
    except UnicodeEncodeError:  # A file's name need not be UTF-8.
        return re.sub("[\ud800-\udfff]", lambda found: f"\\u{ord(found[0]):04x}", text)
    return text


def _scenario(item: Emitted) -> str:
    return f"""{{
      "id": {_string(item.id)},
      "tag": {_string("@" + item.id)},
      "title": {_string(item.title)},
      "titleDisplay": {_string(item.title_display)},
      "feature": {_optional(item.feature)},
      "status": {_string(item.status)},
      "persona": {_optional(item.persona)},
      "verifiedOn": {_optional(item.verified_on)},
      "commit": {_optional(item.commit)},
      "intent": {_optional(item.intent)},
      "steps": {_array(list(map(_string, item.steps)), "      ")},
      "stepsDisplay": {_array(list(map(_string, item.steps_display)), "      ")},
      "source": {_string(item.source)}
    }}"""


def _untracked(item: Untracked) -> str:
    return f"""{{
      "title": {_string(item.title)},
      "source": {_string(item.source)},
      "reason": {_string(item.reason)}
    }}"""


def _optional(text: str | None) -> str:
    return "null" if text is None else _string(text)


def _array(values: Sequence[str], margin: str) -> str:
    line = f"\n{margin}  "
    return f"[{line}{(',' + line).join(values)}\n{margin}]" if values else "[]"
