import io
import json

import krippendorff
import numpy as np
import pytest
from django.core.management import CommandError, call_command
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats

from evaluations.stats.agreement import Level, level_of_values
from evaluations.stats.paired import compare, holm
from evaluations.stats.ratings import Given, Ratings
from evaluations.stats.verdicts import verdict


def ratings_of(values):
    """From an array by rater, text and system."""
    cells = np.ndenumerate(values)
    return Ratings(
        [Given(f"t{t}", "ABCD"[s], f"r{r}", v) for (r, t, s), v in cells if not np.isnan(v)]
    )


@settings(max_examples=25)
@given(
    arrays(float, (3, 3, 2), elements=st.sampled_from([0, 1, 2, 7, np.nan]), fill=st.nothing()),
    st.sampled_from(Level),
)
def test_alpha_matches_the_reference_package(values, level):
    alpha = ratings_of(values).alpha(level)
    units = values.reshape(3, -1)
    pairable = units[:, (~np.isnan(units)).sum(axis=0) > 1]
    if len(np.unique(pairable[~np.isnan(pairable)])) < 2:
        assert alpha.value is None
        assert alpha.why_undefined
    else:
        assert alpha.value == pytest.approx(
            krippendorff.alpha(units, level_of_measurement=str(level))
        )


@pytest.mark.parametrize(
    ("values", "level"),
    [
        ([0, 1], "nominal"),
        ([1, 2, 5], "ordinal"),
        ([1, 1.5, 3], "ordinal"),
        ([0, 50, 100], "interval"),
        ([0.1, 0.35, 0.9], "interval"),
    ],
)
def test_the_level_follows_from_the_values(values, level):
    assert level_of_values(np.array(values)) == level


@pytest.mark.parametrize("texts", [8, 16])
def test_p_matches_scipys_exact_permutation_test(texts):
    a, b = np.random.default_rng(1).normal([[0.5], [0]], 1, (2, texts))
    exact = stats.permutation_test(
        (a - b,), np.mean, permutation_type="samples", n_resamples=np.inf
    )
    assert compare(a, b).p == pytest.approx(exact.pvalue, abs=0.015)


def test_holm_steps_down_and_skips_tests_that_could_not_be_made():
    assert holm([0.04, None, 0.01, 0.03]) == pytest.approx([0.06, None, 0.03, 0.06])


def simulated(seed, advantage=0.0):
    """Texts differ in difficulty, raters in strictness, and outputs by chance."""
    chance = np.random.default_rng(seed)
    quality = 3 + chance.normal(0, 0.7, (1, 30, 1)) + chance.normal(0, 0.5, (1, 30, 4))
    quality += [advantage, 0, 0, 0]
    noise = chance.normal(0, 0.4, (3, 1, 1)) + chance.normal(0, 0.6, (3, 30, 4))
    return ratings_of(np.clip(np.rint(quality + noise), 1, 5)).ranking()


def test_equal_systems_are_told_apart_at_most_about_one_time_in_twenty():
    false_alarms = sum(any(pair.differs for pair in simulated(seed).pairs) for seed in range(400))
    assert false_alarms <= 0.065 * 400


def test_a_planted_difference_is_found():
    verdicts = [verdict(simulated(seed, advantage=1)) for seed in range(20)]
    assert verdicts.count("A is ahead of B, C and D.") >= 18


@pytest.mark.parametrize(("systems", "needed"), [(2, 6), (3, 7), (4, 8)])
def test_the_verdict_says_when_texts_are_too_few_for_any_gap_to_count(systems, needed):
    def on(texts):
        return verdict(ratings_of(np.tile(-np.arange(float(systems)), (1, texts, 1))).ranking())

    assert on(needed - 1).startswith("A cannot be told apart from B")
    assert on(needed - 1).endswith(f"fewer than {needed} shared texts.")
    assert on(needed).startswith("A is ahead of B")
    assert "fewer" not in on(needed)


def report(tmp_path, content, *options):
    (path := tmp_path / "ratings.csv").write_text(content)
    call_command("report", path, *options, stdout=(printed := io.StringIO()))
    return printed.getvalue()


def test_the_command_reads_ratings_as_people_save_them(tmp_path):
    content = "Text ID;System;Rater;Criterion;Value\n1;A;x;Fluency;4,5\n"
    content += "1;B;x;fluency;2\n1;a;y;Fluency;3,5\n2;A;x;Fluency;\n"
    result = json.loads(report(tmp_path, content, "--json"))["criteria"]["Fluency"]
    assert result["systems"][0] == {"name": "A", "n": 1, "mean": 4, "ci": None}
    assert [(each["a"], each["n"], each["difference"]) for each in result["comparisons"]] == [
        ("A", 1, 2)
    ]
    assert "0 of 1 pairs differ" in report(tmp_path, content)
    with pytest.raises(CommandError, match="row 6: the value “good” is not a number"):
        report(tmp_path, content + "3;A;x;Fluency;good")


def test_a_prompt_does_not_win_by_failing_with_the_weak_model():
    values = np.tile([5.0, 2, 5, 2], (1, 30, 1))
    values[0, :12, 1] = np.nan
    pairs = {
        "A": ("first", "strong"),
        "B": ("first", "weak"),
        "C": ("second", "strong"),
        "D": ("second", "weak"),
    }
    assert ratings_of(values).ranking(pairs.get).pairs[0].test.difference.value == 0
