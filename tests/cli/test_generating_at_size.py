import json
import random

from criteria_review.model.collation import collation_key
from support.project import scenario


def test_scenarios_are_in_the_collation_order_of_their_ids(project):
    chance = random.Random(1)
    ids = [f"A{''.join(chance.choices('aAbBzZ_019', k=n % 4))}-x-{n}" for n in range(200)]
    project.write("acceptance/a.md", "".join(scenario(f"@{i} @status:derived") for i in ids))
    project.ok("generate", "--out", "s.json")
    emitted = [item["id"] for item in json.loads(project.read("s.json"))["scenarios"]]
    assert emitted == sorted(ids, key=collation_key)


def test_a_long_file_that_differs_only_at_its_end_is_stale(project):
    scenarios = (scenario(f"@A-X-{n} @status:derived") for n in range(300))
    project.write("acceptance/é.md", "".join(scenarios))
    project.ok("generate", "--out", "s.json")
    text = project.read("s.json")
    for content, code in (
        *((same, 0) for same in (text, text[:-1], text + "\n", "\ufeff" + text)),
        *((other, 1) for other in (text + "}", text[:-2], text[:-2] + "]\n")),
    ):
        project.write("s.json", content)
        assert project.run("generate", "--out", "s.json", "--check").code == code
