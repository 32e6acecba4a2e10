"""A file reads the same however it was saved, and decoding loses no byte."""

import codecs
import random

import pytest

from criteria_review.parsers.documents import parse_bytes
from criteria_review.parsers.text import decode

TEXT = '''\
<!-- review agent 2026-12-02: Is it €2,
or “free”? -->
@CAFE-PAY-001 @status:derived
Scenario: Paying at the café
  Given a crêpe
    """
    naïve
    """
  Then it costs
    | £2 |
'''
SAVED = {
    "crlf": TEXT.replace("\n", "\r\n").encode(),
    "cr": TEXT.replace("\n", "\r").encode(),
    "mixed endings": TEXT.replace("\n", "\r\n", 4).encode(),
    "no final newline": TEXT.rstrip().encode(),
    "bom": TEXT.encode("utf-8-sig"),
    "utf-16": TEXT.encode("utf-16"),
    "utf-16 big-endian": codecs.BOM_UTF16_BE + TEXT.encode("utf-16-be"),
    "utf-16 without a bom": TEXT.encode("utf-16-le"),
    "utf-16 cut short": TEXT.encode("utf-16") + b"\n",
    "utf-32": TEXT.encode("utf-32"),
    "windows-1252": TEXT.encode("cp1252"),
    "stray byte": TEXT.encode().replace("é".encode(), b"\xe9"),
}


@pytest.mark.parametrize("name", ["a.md", "a.feature"])
@pytest.mark.parametrize("way", SAVED)
def test_reads_as_the_clean_file_does(way, name):
    document = parse_bytes(name, SAVED[way])
    assert document == parse_bytes(name, TEXT.encode())
    assert (document.criteria[0].title, document.problems) == ("Paying at the café", ())
    text = decode(SAVED[way])
    assert text.encode(text.exact) == SAVED[way]


def test_only_line_endings_end_a_line():
    assert decode("a\fb\u2028c\x85d\n".encode()).lines() == ["a\fb\u2028c\x85d"]


def test_damaged_files_survive_decoding_and_parsing():
    rng = random.Random(1)
    pieces = [
        b"\n",
        b"```",
        b"<!--",
        b"-->",
        b"@",
        b"|",
        b'"""',
        b"# ",
        b"> ",
        b"**",
        b"\x81",
        b"\0",
    ]
    for _ in range(500):
        data = bytearray(rng.choice([SAVED["crlf"], SAVED["utf-16"], SAVED["windows-1252"]]))
        for _ in range(rng.randrange(8)):
            start = rng.randrange(len(data))
            data[start : start + rng.randrange(3)] = rng.choice(pieces)
        text = decode(bytes(data))
        assert text.encode(text.exact) == data
        for name in ("a.md", "a.feature"):
            document = parse_bytes(name, bytes(data))
            for found in (*document.criteria, *document.problems):
                assert 1 <= found.line <= len(text.lines())
