"""Seeded scenario documents in every shape and encoding, each knowing what it holds.

Nothing here uses the product's parsers or writers, so it can judge them.
"""

import random
import re
from typing import NamedTuple

SHAPES = ("fence", "shared fence", "bare", "heading", "bold", "heading and fence", "quoted")
ENCODINGS = ("utf-8", "utf-8 bom", "utf-8 damaged", "cp1252")
ENCODINGS += ("utf-16-le bom", "utf-16-be bom", "utf-16-le", "utf-16-be", "utf-32-le bom")
ENDINGS = (("\n",), ("\r\n",), ("\r",), ("\n", "\r\n"))
STATUSES = ("proposed", "derived", "verified", "accepted")

_NOTE_PIECES = (
    *("-->", "--!>", "<!--", "--", "-", ">", "<!-- review agent 2026-01-01: x -->"),
    *("<!-- intent: a.md -->", "```", "```gherkin", "~~~", '"""', "`", "#", "# |", "## Title"),
    *("# language: de", "# review agent 2026-01-01: x", "---", "- [ ] item", "| a | b |"),
    *("Scenario: fake", "Feature: fake", "Examples:", "Given x", "Szenario: x", "Angenommen y"),
    *("@FAKE-TAG-001 @status:accepted", "@looknow", "&#62;", "&#", "&amp;", "&", "$1 $& \\1 \\"),
    *("café", "Ã©", "Ã", "€", "料金を確認", "مرحبا", "Ёж", "🚢", "e\u0301", "\u202e", "\ufeff"),
    *("\0", "\x1b[31m", "\x7f", "\x85", "\x0c", "\x1c", "\u2028", "\udce9", "\r", "\r\n"),
    *(" ", "  ", "\t", "\xa0", "\u3000", "why not?", "plain words"),
)
_PROSE = (
    ["Fares are set by the harbour board.  "],
    ["- a bullet", "- another, with `code`"],
    ["```ts", "// Scenario: only an example", "const tag = '@NOT-REAL-001';", "```"],
    ["<!-- an ordinary comment -->"],
    ["| Zone | Fare |", "| --- | --- |", "| A | 2 |"],
)
_TAG_COMMENTS = ("# ask `Pat`", "<!-- see the wiki -->")
_ANY_TAG_COMMENT = "|".join(map(re.escape, _TAG_COMMENTS))


class Scenario(NamedTuple):
    title: str
    shape: str
    tags: tuple[str, ...]
    notes: tuple[tuple[str, str], ...]
    """(who, text) pairs."""
    steps: int


class Generated(NamedTuple):
    name: str
    data: bytes
    codec: str
    scenarios: tuple[Scenario, ...]
    pattern: str
    """The fixed text, with a group for each scenario's notes and another for its tag lines."""

    def text(self, data):
        return data.decode(self.codec, "surrogateescape" if self.codec == "utf-8" else "strict")

    def states(self, data):
        """Give each scenario's (note lines, tag lines). Fail if any other byte has changed."""
        match = re.fullmatch(self.pattern, self.text(data))
        assert match, f"the fixed text changed:\n{self.text(data)}"
        # A comment that outlived its tags may sit among the notes. It counts as a tag line.
        orphan = re.compile(rf"[ \t>]*(?:{_ANY_TAG_COMMENT})(?:\r\n?|\n)")
        return [
            (orphan.sub("", notes), "".join(orphan.findall(notes)) + tags)
            for notes, tags in zip(match.groups()[0::2], match.groups()[1::2], strict=True)
        ]


def awkward_note(rng):
    """Give text made of delimiters, Gherkin, Markdown, controls and several scripts."""
    pieces = rng.choices(_NOTE_PIECES, k=rng.randint(1, 10))
    return "".join(piece + rng.choice(("", "", " ", "\n", "\n", "\n\n")) for piece in pieces)


def generate(seed, feature=None, encoding=None, shapes=SHAPES):
    """Give a document. A `.feature` one is valid Gherkin. IDs are unique to the seed."""
    rng = random.Random(seed)
    feature = rng.random() < 0.25 if feature is None else feature
    author = _Author(rng, seed, encoding or rng.choice(ENCODINGS))
    if feature:
        author.feature_file()
    else:
        author.markdown_file(shapes)
    return author.finish(f"acceptance/ferry-{seed}.{'feature' if feature else 'md'}")


class _Author:
    def __init__(self, rng, seed, encoding):
        self.rng, self.seed, self.encoding = rng, seed, encoding
        self.endings = rng.choice(ENDINGS)
        self.indent = rng.choice(("  ", "    ", "\t"))
        self.parts = [("\ufeff" * encoding.endswith("bom"), None)]
        self.scenarios = []
        # A file shows its encoding only through such a word, so the first line has one.
        words = {"cp1252": "café – €2", "utf-8 damaged": "café caf\udce9"}
        self.word = words.get(encoding) or rng.choice(("pier", "café", "桟橋 🚢"))

    def write(self, lines, margin="", hole=None):
        text = "".join(
            (margin + line if line else margin.rstrip()) + self.rng.choice(self.endings)
            for line in lines
        )
        self.parts.append((text, hole))

    def finish(self, name):
        if self.rng.random() < 0.3:
            while not self.parts[-1][0].strip():
                self.parts.pop()
            self.parts[-1] = (self.parts[-1][0].rstrip("\r\n"), None)
        codec = self.encoding.split()[0]
        text = "".join(text for text, _ in self.parts)
        pattern = "".join(hole or re.escape(text) for text, hole in self.parts)
        data = text.encode(codec, "surrogateescape" if codec == "utf-8" else "strict")
        return Generated(name, data, codec, tuple(self.scenarios), pattern)

    def feature_file(self):
        rng, indent = self.rng, self.indent
        self.write([*rng.choice(([], ["@fleet"])), f"Feature: Fares at the {self.word}"])
        self.write(rng.choice(([], [""], ["Riders pay once."], ["Background:", "Given a pier"])))
        for _ in range(rng.randint(1, 5)):
            if rng.random() < 0.2:
                self.write(["Rule: Children ride free"], indent)
            self.write(rng.choice(([], [""], ["", "# intent: fares.md:3"], ["# | old |"])), indent)
            self.scenario("feature", rng.choice((indent, "")))

    def markdown_file(self, shapes):
        rng = self.rng
        self.write(rng.choice(([], [], ["---", "owner: harbour", "---"])))
        self.write([f"# Fares at the {self.word}", ""])
        for number in range(rng.randint(1, 4)):
            self.write([rng.choice((f"## Part {number}", f"## Feature: Part {number}")), ""])
            self.write([*rng.choice(_PROSE), ""] if rng.random() < 0.5 else [])
            shape = rng.choice(shapes)
            if shape == "shared fence":
                self.scenario(shape, "", opener=["```gherkin"])
                for _ in range(rng.randint(1, 3)):
                    self.write(rng.choice(([], [""])))
                    self.scenario(shape, rng.choice(("", "  ")))
                self.write(["```", ""])
                continue
            for _ in range(rng.randint(1, 2)):
                self.markdown_scenario(shape)

    def markdown_scenario(self, shape):
        rng = self.rng
        margin = rng.choice(("> ", "> > ")) if shape == "quoted" else ""
        self.write(rng.choice(([], [], ["<!-- intent: docs/fares.md:3 -->"])), margin)
        if shape == "fence" or (shape == "quoted" and rng.random() < 0.5):
            margin, run = margin or rng.choice(("", "", "  ")), rng.choice(("```", "~~~", "````"))
            self.scenario(shape, margin, opener=[run + rng.choice(("gherkin", "Gherkin", ""))])
            self.write([run], margin)
        else:
            self.scenario(shape, margin)
        self.write([""])

    def scenario(self, shape, margin, opener=()):
        rng, number = self.rng, len(self.scenarios) + 1
        title = f"Fare {number} is charged" + rng.choice(("", " at $1", " [/b]", " for @pat"))
        notes = tuple(
            ("agent 2026-01-02", rng.choice(("Why?", "One fare,\nor two?")))
            for _ in range(rng.choice((0, 0, 1, 2)))
        )
        tags = self.tags(number, spaces=shape != "feature")
        edge, end = re.escape(margin), r"(?:\r\n?|\n)"
        if shape == "feature":
            lines = [f"# review {who}: " + text.replace("\n", "\n# | ") for who, text in notes]
            any_note = rf"# review [^\r\n]*(?:{end}{edge}# \|[^\r\n]*)*"
        else:
            lines = [f"<!-- review {who}: {text} -->" for who, text in notes]
            any_note = r"<!-- review (?s:(?!-->).)*-->"
        hole = rf"((?:{edge}(?:{any_note}|{_ANY_TAG_COMMENT}){end})*)"
        self.write([line for note in lines for line in note.split("\n")], margin, hole)
        self.write(opener, margin)
        marked = shape in ("heading", "bold", "heading and fence")
        comments = _TAG_COMMENTS[:1] if shape == "feature" else _TAG_COMMENTS[1:]
        comments = _TAG_COMMENTS if opener or shape == "shared fence" else comments
        hole = rf"((?:{edge}(?:`?@[^\r\n]*|{_ANY_TAG_COMMENT}){end})*)"
        self.write(self.tag_lines(tags, marked, comments), margin, hole)
        steps = ["Given a rider", f"When they tap in at the {self.word}", "Then a fare is charged"]
        self.write(
            self.marked(shape, title, steps) if marked else self.gherkin(title, steps), margin
        )
        self.scenarios.append(Scenario(title, shape, tags, notes, len(steps)))

    def tags(self, number, spaces):
        rng = self.rng
        if rng.random() < 0.25:
            return ()
        choices = (
            (0.8, f"@FARE-S{self.seed}-{number:03}"),
            (0.8, rng.choice(("@status:", "@Status:")) + rng.choice(STATUSES)),
            (0.3, "@persona:Season ticket holder" if spaces else "@persona:Rider"),
            (0.3, "@smoke"),
            (0.2, "@owner:harbour"),
            (0.5, rng.choice(("@looknow", "@review", "@LookNow"))),
        )
        tags = [tag for chance, tag in choices if rng.random() < chance]
        if rng.random() < 0.4:
            rng.shuffle(tags)
        return tuple(tags)

    def tag_lines(self, tags, marked, comments):
        rng, lines, left = self.rng, [], list(tags)
        ticks = rng.choice(("none", "each", "line")) if marked else "none"
        while left:
            count = rng.choice((1, 2, len(left), len(left)))
            some, left = left[:count], left[count:]
            gap = rng.choice((" ", " ", "  ", "\t"))
            line = gap.join(f"`{tag}`" if ticks == "each" else tag for tag in some)
            line = f"`{line}`" if ticks == "line" else line
            lines.append(line + rng.choice(("", "", "", " ", " " + rng.choice(comments))))
        return lines

    def gherkin(self, title, steps):
        rng, indent = self.rng, self.indent
        table = [f"{indent}| zone | fare |", f"{indent}| A \\| B | 2 |"]
        doc_string = [indent + line for line in ('"""', "@fragile", "Scenario: words", '"""')]
        body = [steps[0], *rng.choice(([], [], table, doc_string)), *steps[1:]]
        outline = rng.random() < 0.2
        body += ["Examples:", *table] if outline else []
        keyword = "Scenario Outline" if outline else "Scenario"
        return [f"{keyword}: {title}", *(indent + line for line in body)]

    def marked(self, shape, title, steps):
        head = f"**Scenario: {title}**" if shape == "bold" else f"### Scenario: {title}"
        if shape == "heading and fence":
            return [head, "", "```gherkin", *steps, "```"]
        dress = self.rng.choice(("{} {}", "- {} {}", "* **{}** {}"))
        body = [dress.format(*step.split(" ", 1)) for step in steps]
        return [head, *self.rng.choice(([], [""])), *body]
