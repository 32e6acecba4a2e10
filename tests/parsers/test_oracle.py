"""On valid Gherkin, the scanner reads what gherkin-official reads."""

import json
from importlib.resources import files

import pytest
from gherkin.parser import Parser
from gherkin.token_matcher_markdown import GherkinInMarkdownTokenMatcher

from criteria_review.parsers.documents import parse_bytes
from support import SAMPLES, needs_samples

DIALECTS = json.loads((files("gherkin") / "gherkin-languages.json").read_bytes())


def cells(rows):
    return tuple(tuple(cell["value"] for cell in row["cells"]) for row in rows)


def prose(node):
    return tuple(line.strip() for line in node["description"].splitlines() if line.strip())


def official_step(step):
    doc = step.get("docString")
    table = cells(step.get("dataTable", {}).get("rows", []))
    return step["keyword"] + step["text"], table, doc and (doc.get("mediaType", ""), doc["content"])


def official_examples(examples):
    rows = [examples["tableHeader"], *examples["tableBody"]] if "tableHeader" in examples else []
    return examples["keyword"], examples["name"], prose(examples), cells(rows)


def official_scenarios(parent, feature, rule=None, background=()):
    for child in parent["children"]:
        if "background" in child:
            background = (*background, *map(official_step, child["background"]["steps"]))
        elif "rule" in child:
            yield from official_scenarios(child["rule"], feature, child["rule"]["name"], background)
        else:
            scenario = child["scenario"]
            yield {
                "line": scenario["location"]["line"],
                "title": (feature, rule, scenario["keyword"], scenario["name"]),
                "tags": tuple(tag["name"] for tag in scenario["tags"]),
                "description": prose(scenario),
                "background": background,
                "steps": tuple(map(official_step, scenario["steps"])),
                "examples": tuple(map(official_examples, scenario["examples"])),
            }


def official(text, matcher=None):
    feature = Parser().parse(text, matcher).get("feature")
    return list(official_scenarios(feature, feature["name"])) if feature else []


def ours(name, text):
    def steps(found):
        return tuple((str(step), step.table, step.doc_string) for step in found)

    document = parse_bytes(name, text.encode())
    assert document.problems == ()
    return [
        {
            "line": item.line,
            "title": (item.setting.feature, item.setting.rule, item.keyword, item.title),
            "tags": item.state.tags,
            "description": item.description,
            "background": steps(item.setting.background),
            "steps": steps(item.steps),
            "examples": item.examples,
        }
        for item in document.criteria
    ]


def conformance(pattern):
    paths = sorted((SAMPLES / "gherkin").glob(pattern))
    return pytest.mark.parametrize("path", paths, ids=lambda path: path.name)


@needs_samples
@conformance("*.feature")
def test_conformance_file(path):
    text = path.read_bytes().decode()
    assert ours(path.name, text) == official(text)


@needs_samples
@conformance("*.feature.md")
def test_markdown_conformance_file(path):
    text = path.read_bytes().decode()
    found, expected = ours(path.name, text), official(text, GherkinInMarkdownTokenMatcher())
    assert len(found) == len(expected) > 0
    for mine, theirs in zip(found, expected, strict=True):
        # The official parser names the feature after any first line, and drops unbulleted steps.
        if "# Feature: " not in text:
            theirs["title"] = (None, *theirs["title"][1:])
        if not theirs["steps"]:
            theirs["steps"] = mine["steps"]
        assert mine == theirs


def every_keyword(words):
    """Give a feature that uses each of a dialect's keywords."""
    kinds = ("given", "when", "then", "and", "but")
    steps = [f"    {word}step {n}" for kind in kinds for n, word in enumerate(words[kind])]
    lines = [f"{words['feature'][-1]}: Ferry", f"  {words['background'][-1]}:", *steps[1:3]]
    for word in words["scenario"]:
        lines += ["  @FER-DIA-001 @smoke", f"  {word}: Plain", *steps, "      | a | b |"]
    for rule in words["rule"]:
        lines += [f"{rule}: Fares", f"  {words['background'][0]}:", steps[1]]
        for word in words["scenarioOutline"]:
            lines += [f"  {word}: Outline", *steps, '      """', "      text", '      """']
            for examples in words["examples"]:
                lines += [f"    {examples}: Some", "      | n |", "      | 1 |"]
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize("code", DIALECTS)
def test_dialect_declared_or_not(code):
    body = every_keyword(DIALECTS[code])
    expected = official(f"# language: {code}\n{body}")
    assert ours("a.feature", f"# language: {code}\n{body}") == expected
    assert ours("a.feature", f"# no language line\n{body}") == expected
    assert ours("a.md", f"```gherkin\n{body}```\n") == expected
