"""A seeded project of any size. Usage: python bench/corpus.py FOLDER SCENARIOS"""

import os
import random
import sys

PER_DOCUMENT = 25
_AREAS = ("berths", "cargo", "crew", "fares", "gates", "lockers", "sailings", "tickets")
_PEOPLE = ("purser", "deckhand", "passenger", "harbour master", "dispatcher", "driver")
_THINGS = ("booking", "manifest", "day pass", "roster", "crossing", "locker code", "invoice")
_VERBS = ("cancels", "moves", "prints", "splits", "confirms", "reopens", "shares")
_WHENS = ("before departure", "in a storm", "after the last sailing", "with no signal", "twice")
_STATUSES = ["proposed"] * 3 + ["derived"] * 10 + ["verified"] * 2 + ["accepted"] * 5


def id_of(number: int) -> str:
    document = number // PER_DOCUMENT
    return f"{_AREAS[document % len(_AREAS)].upper()}-D{document}-{number % PER_DOCUMENT + 1:03}"


def path_of(document: int) -> str:
    return f"acceptance/{_AREAS[document % len(_AREAS)]}/{document:05}.md"


def _scenario(number: int, chance: random.Random) -> str:
    who, thing, verb, when = map(chance.choice, (_PEOPLE, _THINGS, _VERBS, _WHENS))
    status = chance.choice(_STATUSES)
    tags = f"@{id_of(number)} @status:{status} @persona:{who.capitalize()}"
    tags += " @verified:2026-03-04 @commit:3f2a9c1" * (status == "verified")
    tags += " @looknow" * (chance.random() < 0.04)
    above = chance.choice(["", "<!-- intent: inferred -->\n", "<!-- intent: docs/rules.md:7 -->\n"])
    above += f"<!-- review agent 2026-03-05: Is this so {when}? -->\n" * (chance.random() < 0.1)
    steps = [
        f"Given the {who} has an open {thing}",
        f"And the {thing} is worth {chance.randrange(5, 500)} pounds",
        f"When the {who} {verb} it {when}",
        f"Then the {thing} shows who changed it and when",
        f"And {chance.randrange(2, 40)} other people are told, and nobody is charged again",
    ]
    body = "".join(f"  {step}\n" for step in steps)
    return (
        f"{above}```gherkin\n{tags}\nScenario: The {who} {verb} the {thing} {when}\n{body}```\n\n"
    )


def write(folder: str, count: int) -> None:
    chance = random.Random(1)
    for start in range(0, count, PER_DOCUMENT):
        path = os.path.join(folder, path_of(start // PER_DOCUMENT))
        os.makedirs(os.path.dirname(path), exist_ok=True)
        numbers = range(start, min(start + PER_DOCUMENT, count))
        with open(path, "w") as file:
            file.write(f"## Feature: Part {start // PER_DOCUMENT}\n\n")
            file.writelines(_scenario(number, chance) for number in numbers)


if __name__ == "__main__":
    write(sys.argv[1], int(sys.argv[2]))
