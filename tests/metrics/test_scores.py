from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evaluations.metrics.overall import overall_score
from evaluations.metrics.sari import sari, tally_sari


def scale(minimum=1, maximum=5, weight=1.0, lower_is_better=False):
    return SimpleNamespace(**locals())


def test_the_overall_score_weighs_flips_and_skips_the_unrated():
    answers = [(scale(weight=3), 5), (scale(0, 100, lower_is_better=True), 75), (scale(), None)]
    overall = overall_score(answers)
    assert overall.percent == pytest.approx(100 * (3 + 0.25) / 4)
    assert (str(overall), overall.is_complete) == ("81% (2 of 3)", False)


def test_zero_is_an_answer_and_no_answer_is_not_zero():
    assert overall_score([(scale(0, 1), 0)]).percent == 0
    assert overall_score([(scale(0, 1), None)]).percent is None


@given(st.lists(st.tuples(st.integers(1, 5), st.floats(0.1, 10)), min_size=1))
def test_flipping_every_scale_mirrors_the_score(ratings):
    plain, flipped = (
        overall_score(
            (scale(weight=w, lower_is_better=flip), value) for value, w in ratings
        ).percent
        for flip in [False, True]
    )
    assert plain + flipped == pytest.approx(100)


def test_sari_matches_a_worked_example():
    # F1 is 2/3 for unigrams kept, unigrams deleted and bigrams deleted; 1 for trigrams deleted.
    assert sari(tally_sari("a b c", "a d", ["A b"])) == pytest.approx(100 * (3 * 2 / 3 + 1) / 12)


def test_sari_is_100_for_the_reference_itself():
    source, reference = "one two three four five six seven eight", "one two three four a b c d"
    assert sari(tally_sari(source, reference, [reference])) == 100
