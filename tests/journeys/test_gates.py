"""The journeys of acceptance/gates.md."""

import re

from .ferry import FARES, ONE, derived_scenarios
from .scenarios import journey


def test_lint_fails_on_a_reworded_acceptance(project):
    with journey("GATE-LINT-001") as step:
        with step("Given a project that passed lint with an accepted scenario"):
            project.write(FARES, derived_scenarios(ONE))
            project.ok("accept", ONE)
            project.ok("lint")
        with step("And that scenario has since been reworded"):
            project.write(FARES, project.read(FARES).replace("charged", "waived"))
        with step("When the developer runs lint"):
            result = project.run("lint")
        with step("Then it fails, naming the document, the line and the rule"):
            assert result.code == 1
            assert re.search(rf"(?m)^{FARES}:\d+: changed: ", result.out)


def test_the_check_finds_a_stale_module(project):
    with journey("GATE-GENERATE-001") as step:
        with step("Given a generated module that passed the check"):
            project.write(FARES, derived_scenarios(ONE))
            generate = ("generate", "--format", "python", "--out", "scenarios.py")
            project.ok(*generate)
            project.ok(*generate, "--check")
            module = project.read("scenarios.py")
        with step("And a step that has since been reworded"):
            project.write(FARES, project.read(FARES).replace("charged", "waived"))
        with step("When the developer checks the module"):
            result = project.run(*generate, "--check")
        with step("Then the check fails, naming the module"):
            assert result.code == 1 and "scenarios.py" in result.out + result.err
        with step("And the module is unchanged"):
            assert project.read("scenarios.py") == module
