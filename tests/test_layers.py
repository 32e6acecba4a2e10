"""Imports point one way, and a verb loads only what it needs."""

import ast
from importlib.util import resolve_name
from pathlib import Path

import pytest

from support.project import scenario

ROOT = Path(__file__).parent.parent
# A folder imports only from those before it.
LAYERS = ["model", "parsers", "writers", "workspace", "verify", "review", "tui", "cli"]
SLOW_TO_IMPORT = {"textual", "rich", "watchdog", "ruamel", "gherkin", "mpv", "shtab", "dataclasses"}


def faults(source, package):
    """Give the imports that point down the list, or that name this package absolutely."""
    later = LAYERS[LAYERS.index(package.split(".")[1]) + 1 :]
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            names, relative = [alias.name for alias in node.names], False
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            names, relative = [f"{module}.{alias.name}" for alias in node.names], node.level > 0
        else:
            continue
        for name in names:
            top, layer, *_ = [*name.split("."), ""]
            if top == "criteria_review" and (layer in later or not relative):
                yield f"{node.lineno}: {name}"


def test_every_package_is_a_layer():
    assert {path.parent.name for path in ROOT.glob("*/__init__.py")} - {"tests"} == set(LAYERS)


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_imports_only_from_those_before_it(layer):
    found = []
    for path in (ROOT / layer).rglob("*.py"):
        package = ".".join(["criteria_review", *path.parent.relative_to(ROOT).parts])
        found += [f"{path}:{fault}" for fault in faults(path.read_bytes(), package)]
    assert found == []


@pytest.mark.parametrize(
    "source",
    ["from ..cli.main import run", "def late():\n from .. import tui", "import criteria_review"],
)
def test_a_wrong_import_is_found(source):
    assert len(list(faults(source, "criteria_review.review"))) == 1


@pytest.mark.parametrize(
    "verb", ["version", "list --json", "queue", "show FARE-TAP-001", "accept FARE-TAP-001"]
)
def test_a_verb_imports_nothing_slow(project, verb):
    project.write("acceptance/fares.md", scenario("@FARE-TAP-001 @status:derived"))
    process = project.spawn(*verb.split(), env={"PYTHONPROFILEIMPORTTIME": "1"})
    _, log = process.communicate()
    assert process.returncode == 0, log
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in log.splitlines()}
    assert "criteria_review" in imported
    assert imported & SLOW_TO_IMPORT == set()
