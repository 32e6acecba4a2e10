"""Bytes to lines and back, losing nothing."""

import codecs
import re
from typing import NamedTuple

_BOMS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_SURROGATE = "[\ud800-\udfff]"


class Text(NamedTuple):
    """A decoded file. In `exact`, each undecodable byte is a lone surrogate that encodes back."""

    exact: str
    encoding: str = "utf-8"
    bom: bytes = b""
    tail: bytes = b""
    damaged: bool = False

    def lines(self) -> list[str]:
        """Give the readable lines, without endings. Columns match those of `exact`."""
        text = re.sub(_SURROGATE, _readable, self.exact) if self.damaged else self.exact
        if "\r" in text:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        if "\ufeff" in text:  # Joining files leaves a BOM at the start of a line.
            text = re.sub("(?m)^\ufeff", " ", text)
        lines = text.split("\n")
        if not lines[-1]:
            lines.pop()
        return lines

    @property
    def line_ending(self) -> str:
        """Give the ending for a line that is added."""
        return next((end for end in ("\r\n", "\n", "\r") if end in self.exact), "\n")

    def encode(self, exact: str) -> bytes:
        return self.bom + exact.encode(self.encoding, _errors(self.encoding)) + self.tail

    def can_hold(self, text: str) -> bool:
        """Say whether the text, written into this file, would be read back the same."""
        try:
            encoded = text.encode(self.encoding)
        except UnicodeEncodeError:
            return False
        return self.encoding != "cp1252" or not _has_utf8_sequence(encoded)


def decode(data: bytes) -> Text:
    """Decode as UTF-8, UTF-16, UTF-32 or Windows-1252, whichever the bytes are."""
    bom, encoding = next((pair for pair in _BOMS if data.startswith(pair[0])), (b"", ""))
    data = data[len(bom) :]
    encoding = encoding or _unmarked_encoding(data)
    whole = len(data) - len(data) % {"utf-16": 2, "utf-32": 4}.get(encoding[:6], 1)
    data, tail = data[:whole], data[whole:]
    try:
        return Text(data.decode(encoding), encoding, bom, tail)
    except UnicodeDecodeError:
        if encoding == "utf-8" and not bom and not _has_utf8_sequence(data):
            encoding = "cp1252"
    return Text(data.decode(encoding, _errors(encoding)), encoding, bom, tail, damaged=True)


def _errors(encoding: str) -> str:
    return "surrogatepass" if encoding.startswith(("utf-16", "utf-32")) else "surrogateescape"


def _unmarked_encoding(data: bytes) -> str:
    """UTF-16 with no BOM shows as NULs on one side of most byte pairs."""
    head = data[:2048]
    if b"\0" not in head:
        return "utf-8"
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if abs(even - odd) * 8 < len(head):
        return "utf-8"
    return "utf-16-be" if even > odd else "utf-16-le"


def _has_utf8_sequence(data: bytes) -> bool:
    return not data.decode("utf-8", "ignore").isascii()


def _readable(surrogate: re.Match[str]) -> str:
    """Read a stray byte as Windows-1252, which is where stray bytes nearly always come from."""
    code = ord(surrogate[0]) - 0xDC00
    return bytes([code]).decode("cp1252", "replace") if 0x80 <= code <= 0xFF else "\ufffd"
