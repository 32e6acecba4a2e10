import pytest

from criteria_review.model.text import without_escapes


@pytest.mark.parametrize(
    "written",
    [
        "1 failed [0m]",
        "\x1b[1;31m1 failed\x1b[0m [0m]\x1b[K",
        "\x1b[?25l\x1b[38:5:9m1 failed\x1b(B\x1b[m [0m]",
        "␛[31m1 failed␛[0m [0m]",
        "\x1b]8;;file:///a\x1b\\1 failed\x1b]8;;\a [0m]",
    ],
)
def test_only_the_words_of_coloured_output_remain(written):
    assert without_escapes(written) == "1 failed [0m]"


def test_an_unfinished_escape_takes_no_words_with_it():
    assert without_escapes("\x1b]8;;1 failed\nnext\a") == "\x1b]8;;1 failed\nnext\a"
