import json
import random

import pytest

from criteria_review.model.errors import Refusal
from criteria_review.parsers.json_spans import parse
from criteria_review.writers.json_edits import identity, rewritten

STYLES = [
    {"indent": 2},
    {"indent": 4},
    {"indent": "\t"},
    {"separators": (",", ":")},
    {},
]


def any_value(rng, depth=0):
    kind = rng.randrange(4 if depth < 3 else 2)
    if kind < 2:
        return rng.choice([None, True, 1, 0, False, 1.5, "", 'é "x"\n', "日本\u2028"])
    values = [any_value(rng, depth + 1) for _ in range(rng.randrange(4))]
    return values if kind == 2 else dict(zip("abc", values, strict=False))


def altered(rng, value):
    if isinstance(value, dict) and rng.random() < 0.9:
        kept = {key: altered(rng, each) for key, each in value.items() if rng.random() < 0.9}
        return kept | ({"new": any_value(rng)} if rng.random() < 0.3 else {})
    if isinstance(value, list) and rng.random() < 0.9:
        kept = [altered(rng, each) for each in value if rng.random() < 0.9]
        if rng.random() < 0.4:
            kept.insert(rng.randint(0, len(kept)), any_value(rng))
        return kept
    return any_value(rng) if rng.random() < 0.3 else value


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_regular_layout_stays_regular(style, ending):
    def saved(value):
        return (json.dumps(value, ensure_ascii=False, **style) + "\n").replace("\n", ending)

    rng = random.Random(9)
    for _ in range(150):
        old = any_value(rng)
        new = {"a": altered(rng, old)}
        text = rewritten(parse("f", saved({"a": old}).encode()), new).decode()
        assert identity(json.loads(text)) == identity(new)
        assert text == saved(json.loads(text))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_all_else_comes_back_byte_for_byte(encoding):
    text = '{ "n" :1.50e1,\r\n\t"s": "\\u00e9\\/é", "k": 0, "k": 1,  "l": ["a",  "\\u0062"] }'
    file = parse("f", text.encode(encoding))
    wanted = text.replace('"k": 1', '"k": true').replace('"]', '",  "c"]')
    content = file.root.value | {"k": True, "l": ["a", "b", "c"]}
    assert rewritten(file, content) == wanted.encode(encoding)
    assert [(each.line, each.rule) for each in file.problems] == [(2, "schema")]


def test_what_the_encoding_cannot_hold_is_escaped():
    assert rewritten(parse("f", b'["\xe9"]'), ["é", "日"]) == b'["\xe9", "\\u65e5"]'


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "f:1: expecting value"),
        (b"[1,\n]", "f:2: expecting value"),
        (b'{"a": 1,\r}', "f:2: expected a key"),
        (b"[1\n2]", "f:2: expected a comma"),
        (b"[NaN]", "no such number"),
        (b"{}\n{}", "f:2: more text"),
        (b"[" * 5000, "nests past 100 levels"),
        (b"1" * 5000, "too many digits"),
    ],
)
def test_bad_json_is_refused_by_line(data, message):
    with pytest.raises(Refusal, match=message):
        parse("f", data)
