import json
import random
import shutil
import subprocess

import pytest

from criteria_review.model.collation import collation_key

ASCII = "".join(map(chr, range(32, 127)))


def test_ids_are_in_dictionary_order():
    order = ["A_1", "A-10", "a-2", "A-2", "A-B", "A1", "AB-1", "B-1", "É-1", "E-2"]
    assert sorted(set(order), key=collation_key) == order


@pytest.mark.skipif(not shutil.which("node"), reason="node is not installed")
@pytest.mark.parametrize(
    "alphabet",
    [
        ASCII,
        "aAbB-_1",
        "aAeEéÉèêëáàâäãåÅąā-",
        "sSßzžoOøØöœæaełldđðþçcñnıi",
        "αΑάβσςΣеЕёиЙйяaz1日本",
    ],
)
def test_the_order_is_that_of_locale_compare(alphabet):
    chance = random.Random(1)
    texts = ["".join(chance.choices(alphabet, k=chance.randint(1, 4))) for _ in range(3000)]
    script = "JSON.stringify(JSON.parse(fs.readFileSync(0)).sort(new Intl.Collator('en').compare))"
    done = subprocess.run(["node", "-p", script], input=json.dumps(texts).encode(), stdout=-1)
    assert sorted(texts, key=collation_key) == json.loads(done.stdout)
