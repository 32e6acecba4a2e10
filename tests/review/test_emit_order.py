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
