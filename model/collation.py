"""The order of JavaScript's `localeCompare` in English, without ICU.

It is exact for ASCII, accented Latin, Greek and Russian. Other letters go by code point.
"""

_ASCII = "\t\n\v\f\r _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$0123456789abcdefghijklmnopqrstuvwxyz"
_RANKS = {character: 2 * rank + 2 for rank, character in enumerate(_ASCII)}
_ACCENTS = (
    "\u0332\u0313\u0314\u0301\u0300\u0306\u0302\u030c\u030a\u0308\u030b\u0303\u0307"
    "\u0338\u0327\u0328\u0304\u0335"
)
_LIGATURE = "\u036f"
_SPELLINGS = {
    "ß": f"s{_LIGATURE}s",
    "æ": f"a{_LIGATURE}e",
    "œ": f"o{_LIGATURE}e",
    "ð": f"d{_LIGATURE}",
    "ø": "o\u0338",
    "ł": "l\u0335",
    "đ": "d\u0335",
    "ħ": "h\u0335",
    "ς": "σ",
    "й": "й",  # A letter of its own, not an accented one.
}
_FOLLOWERS = {"ı": "i", "ŋ": "n", "þ": "z", "–": "-", "—": "-"}
_SYMBOLS = _RANKS["~"] + 1
_LETTERS = _RANKS["z"] + 2

Key = tuple[list[int], list[int], list[int]]
"""Letters decide first, then accents, then case."""


def collation_key(text: str) -> Key:
    if not (text.isascii() and text.isprintable()):
        return _general_key(text)
    letters = [_RANKS[character] << 21 for character in text.lower()]
    return letters, [0] * len(text), [2 * character.isupper() for character in text]


def _general_key(text: str) -> Key:
    from unicodedata import category, decimal, normalize

    letters, accents, cases = key = [], [], []
    for character in normalize("NFC", text):
        lower = character.lower()
        is_variant = normalize("NFKD", lower) != normalize("NFD", lower)
        case = 4 if lower == "ς" else 2 * (lower != character) + is_variant
        for part in _SPELLINGS.get(lower) or normalize("NFKD", lower).lower():
            kind = category(part)
            if kind == "Mn":
                accents.append(_ACCENTS.find(part) + 1 or ord(part))
                cases.append(0)
            elif part in _RANKS or kind not in ("Cc", "Cf"):
                letters.append(_weight(str(decimal(part, part)), kind))
                accents.append(0)
                cases.append(case)
    return key


def _weight(character: str, kind: str) -> int:
    if character in _RANKS:
        return _RANKS[character] << 21
    if character in _FOLLOWERS:
        return (_RANKS[_FOLLOWERS[character]] + 1) << 21 | ord(character)
    return (_SYMBOLS if kind[0] in "PSZ" else _LETTERS) << 21 | ord(character)
