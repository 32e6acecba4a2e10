"""A project with a glossary."""

import json

from .project import scenario

TERMS = "words/terms.json"


def write_terms(project, value="Travel Card", **more):
    term = {"value": value, "plural": value + "s", "description": "What a rider taps", **more}
    project.write(TERMS, json.dumps({"pass": term}, indent=2))


def with_glossary(project, then="the {pass.lower} is charged"):
    project.write("criteria.json", json.dumps({"terms": TERMS}))
    write_terms(project)
    marked = scenario("@FARE-TAP-001 @status:derived", "A {pass} pays", then)
    project.write("acceptance/a.md", marked + scenario("@FARE-TAP-002 @status:derived", "Coins"))
