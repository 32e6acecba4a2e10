"""Keeping document text from acting on a terminal."""

# C0 (except tab and newline) and DEL have visible pictures; C1 and bidi overrides have none.
_VISIBLE = {code: 0x2400 + code for code in range(0x20) if code not in (0x09, 0x0A)}
_VISIBLE[0x7F] = 0x2421
_VISIBLE.update(dict.fromkeys((*range(0x80, 0xA0), *range(0x202A, 0x202F)), 0xFFFD))
_VISIBLE.update(dict.fromkeys((*range(0x2066, 0x206A), *range(0xD800, 0xE000)), 0xFFFD))


def printable(text: str) -> str:
    """Replace each control character by a visible one, keeping tabs and line breaks."""
    return text if text.isprintable() else text.translate(_VISIBLE)


def one_line(text: str) -> str:
    """Make text printable and fold its whitespace, for a table cell or a row."""
    return " ".join(printable(text).split())


def counted(count: int, noun: str, plural: str = "") -> str:
    """Give `1 note`, `2 notes`."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def age(seconds: float) -> str:
    """Give `3 days old`."""
    for unit, length in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds >= length:
            return f"{counted(int(seconds // length), unit)} old"
    return "just made"
