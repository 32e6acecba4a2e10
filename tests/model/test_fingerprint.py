"""Every change of meaning alters the fingerprint of a document, and no change of layout does."""

import random
import re
import unicodedata

import pytest

from criteria_review.parsers.documents import parse_bytes

GERMAN = {
    **{"Feature": "Funktionalität", "Rule": "Regel", "Background": "Grundlage"},
    **{"Scenario": "Szenario", "Examples": "Beispiele", "Given": "Angenommen", "When": "Wenn"},
    **{"Then": "Dann", "And": "Und", "But": "Aber"},
}
SOURCE = '''Feature: Fares
Background:
Given a pier
Rule: Riders pay
Background: open water
Given a calm sea
@FARE-CAP-001 @status:accepted @persona:Rider
Scenario: Pay the café fare
Applies all year
Given a {rider} with 5 - 3 tokens and When asked 1. pass
And these zones
| zone | fare |
| A | 2 |
| B \\| C | 3 |
When they send
"""json\vfirst\tline\v  second line
Then <n> is charged, once
But nothing else
Examples: small
| n |
| 7 |'''
MEANINGS = [
    *(("charged", "refunded"), ("charged", "Charged"), (", once", " once"), ("But", "And")),
    *(("5 - 3", "5 + 3"), ("5 - 3", "5 3"), ("1. pass", "2. pass"), ("{rider}", "rider")),
    ("Then <n> is charged, once\nBut nothing else", "But nothing else\nThen <n> is charged, once"),
    *((" once\nBut ", "\nBut once "), ("\nBut nothing else", ""), ("| A | 2 |", "| A 2 | |")),
    *(("| A | 2 |", "| A | 4 |"), ("| A | 2 |\n", ""), ("| A | 2 |", "| A | 2 |\n| A | 2 |")),
    *(("B \\| C", "B | C"), ("| A | 2 |", "| A\\ | 2 |"), ("| A | 2 |", "| A\\|2 |")),
    *(("second", "third"), ("\v  second", "\vsecond"), ("\v  second", "\v\v  second")),
    *(("json", "yaml"), ("json\v", "\vjson\v"), ("first\t", "first "), ("| 7 |", "| 8 |")),
    *(("| n |", "| m |"), ("small", "large"), ("\nExamples: small\n| n |\n| 7 |", "")),
    *(("all year", "in May"), ("Applies all year\n", ""), ("Pay the", "Waive the")),
    *((" fare\nApplies", "\nFare Applies"), (":Rider", ":Pilot"), (" @persona:Rider", "")),
    *(("a pier", "a raft"), ("calm", "rough"), ("open water", "harbour only")),
    ("Background:\nGiven a pier\n", ""),
    ("Scenario:", "Scenario 1 (never):"),
]
STEP = re.compile(r"(Given|When|Then|And|But) (.*)")


def write(source, seed, german):
    """Give the name and bytes of the source in a random layout."""
    rng = random.Random(seed)
    pick = rng.choice
    shape = pick(("feature", "fence", "bare", "bullets"))
    gherkin = shape in ("feature", "fence")
    step_indent = "" if shape == "bullets" else pick(("  ", "    ", "\t"))
    inner = step_indent + pick(("  ", "\t"))
    dress = pick(("- {}", "* **{}**", "1. {}", "+ _{}_", "- [x] {}")) if not step_indent else "{}"
    comment = "# {}" if shape == "feature" else "<!-- {} -->"
    local = (lambda word: GERMAN[word]) if german else str
    lines = ["# language: de"] * (german and gherkin)
    for line in source.split("\n"):
        if step := STEP.match(line):
            lines += pick(([], [], [""], [step_indent + comment.format("a remark")]))
            first, *words = step[2].split(" ")
            lines.append(f"{step_indent}{dress.format(local(step[1]))} {first}")
            for word in words:
                if rng.random() < 0.3:
                    lines.append(inner + word)
                else:
                    lines[-1] += pick((" ", " ", "  ", "\t")) + word
        elif line[0] == "|":
            lines.append(inner + re.sub(r" ?(?<!\\)\| ?", lambda _: pick((" | ", " |   ")), line))
            if line == "| n |" and shape != "feature" and rng.random() < 0.5:
                lines.append(inner + pick(("|---|", "| :-: |")))
        elif line[0] == '"':
            mark = pick(('"""', "```")) if shape == "feature" else '"""'
            lines += [inner + part for part in (mark + line[3:] + "\v" + mark).split("\v")]
        elif line[0] == "@":
            lines += pick(([], [comment.format("review agent 2026-01-02: Why?")]))
            lines.append(line + pick(("", " @looknow", " @review @smoke", " @wording:00000000")))
        elif ":" in line:
            word, rest = re.match(r"(\w+)(.*)", line).groups()
            hashes = {"Feature": "# ", "Rule": "## "}.get(word, "### ") * (shape == "bullets")
            lines.append(
                ("#### " if hashes and word == "Examples" else hashes) + local(word) + rest
            )
        else:
            lines.append(step_indent + line)
    lines = ["```gherkin", *lines, "```"] if shape == "fence" else lines
    ending = pick(("\n", "\r\n", "\r"))
    text = ending.join(line + pick(("", "", "  ", "\t")) for line in lines) + pick(("", ending))
    codec = pick(("utf-8", "utf-8-sig", "utf-16", "cp1252"))
    if codec != "cp1252" and not german:
        text = unicodedata.normalize(pick(("NFC", "NFD")), text)
    return "a.feature" if shape == "feature" else "a.md", text.encode(codec)


def fingerprint(name, data):
    [item] = parse_bytes(name, data if isinstance(data, bytes) else data.encode()).criteria
    return item.fingerprint


@pytest.mark.parametrize("german", [False, True])
def test_no_layout_alters_it(german):
    expected = fingerprint(*write(SOURCE, 0, german))
    for seed in range(300):
        name, data = write(SOURCE, seed, german)
        assert fingerprint(name, data) == expected, (seed, data)


@pytest.mark.parametrize("german", [False, True])
def test_every_meaning_has_its_own(german):
    sources = [SOURCE, *(SOURCE.replace(old, new, 1) for old, new in MEANINGS)]
    owners = {}
    for number, source in enumerate(sources):
        for seed in range(number * 8, number * 8 + 8):
            assert owners.setdefault(fingerprint(*write(source, seed, german)), number) == number


@pytest.mark.parametrize("seed", range(12))
def test_a_word_added_anywhere_in_the_scenario_alters_it(seed):
    name, data = write(SOURCE.replace("é", "e"), seed, german=False)
    text = data.decode("utf-16" if b"\0" in data else "utf-8-sig")
    before = fingerprint(name, text)
    stop = text.rindex("|") + 1
    for word in re.compile(r"\S+").finditer(text, text.index("Pay the"), stop):
        line = re.split("[\r\n]", text[: word.end()])[-1].strip()
        if not re.match("#(?!#)|<!--", line):
            edited = f"{text[: word.end()]} never{text[word.end() :]}"
            found = [item.fingerprint for item in parse_bytes(name, edited.encode()).criteria]
            assert found != [before], edited


@pytest.mark.parametrize(
    "document",
    [
        "Scenario ({}): Pay\n  Given a\n  Then b\n",
        "### {}: Scenario: Pay\n- Given a\n- Then b\n",
        "### Scenario: Pay\n\n{}\n\n```gherkin\nScenario: Pay\n  Given a\n```\n",
        "### Scenario: Pay {}\n\n```gherkin\nScenario: Pay\n  Given a\n```\n",
        "### Scenario: Pay\n- Given a\n\n{}\n\n- Then b\n",
        "### Scenario: Pay\n- Given a\n- Then:\n  - {}\n",
    ],
)
def test_words_around_the_title_and_between_steps_count(document):
    always, never = (fingerprint("a.md", document.format(word)) for word in ("Always", "Never"))
    assert always != never


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("Scenario: x\n* a b\n* c", "Scenario: x\n* a\n* b c", False),
        ("Scenario: x\nGiven 5\n  - 3", "Scenario: x\nGiven 5\n  + 3", False),
        ("Scenario: x\nGiven a", "Scenario Outline: x\nGiven a", True),
        ("Scenario 1: x\nGiven a", "Scenario 2: x\nGiven a", True),
        ("Scenario: x\nGiven 料金を確認", "Scenario: x\nGiven 料金を\n  確認", True),
    ],
)
def test_edges(one, other, same):
    assert (fingerprint("a.feature", one) == fingerprint("a.feature", other)) == same
