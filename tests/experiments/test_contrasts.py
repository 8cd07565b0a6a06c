import math

import numpy as np
import pytest
from scipy import stats

from repro.errors import ReproError
from repro.experiments.contrasts import contrast, over_seeds, paired


def study(score, first, second, samples=(200, 200), spreads=({}, {}), benchmark="planar", **others):
    def trial(variant, value, count, spread):
        scores = dict(samples=count, draw=40, mean={score: value} | others, spread=spread)
        return dict(variant=variant, scores=scores, sampling=dict(seconds=10 * value))

    sides = zip("ab", (first, second), samples, spreads)
    return dict(benchmark=benchmark, trials=[trial(name, x, *rest) for name, xs, *rest in sides for x in xs])


@pytest.mark.parametrize(("second", "pooled"), [([0.2, 0.9, 0.4, 0.45], False), ([0.3], True)])
def test_seeds_give_scipys_t_interval(second, pooled):
    first = [1.0, 1.3, 1.1]
    found = contrast(study("orbit", first, second), "a", "b", "orbit")
    assert found[1:3] == pytest.approx(tuple(stats.ttest_ind(first, second, equal_var=pooled).confidence_interval()))
    assert (found.value, found.over) == (pytest.approx(np.mean(first) - np.mean(second)), "seeds")
    assert contrast(study("orbit", first, second), "a", "b", "seconds").low == pytest.approx(10 * found.low)


def test_one_seed_uses_the_draws():
    draws = np.random.default_rng(0).random((2, 5))
    spreads = [{"orbit": one.std(ddof=1)} for one in draws]
    found = contrast(study("orbit", *draws.mean(1, keepdims=True), spreads=spreads), "a", "b", "orbit")
    assert found[1:3] == pytest.approx(tuple(stats.ttest_ind(*draws, equal_var=False).confidence_interval()))
    assert found.over == "draws"


def test_a_difference_of_shares_runs_between_the_ends_that_scipys_wilson_intervals_give():
    a, b = (stats.binomtest(*counts).proportion_ci(method="wilson") for counts in ((56, 70), (48, 80)))
    found = contrast(study("valid", [0.8], [0.6], samples=(70, 80)), "a", "b", "valid")
    ends = 0.2 - math.hypot(0.8 - a.low, b.high - 0.6), 0.2 + math.hypot(a.high - 0.8, 0.6 - b.low)
    assert (found[1:3], found.over) == (pytest.approx(ends, abs=1e-4), "samples")


def test_unique_molecules_are_a_share_of_the_valid_ones():
    few = contrast(study("unique", [0.8], [0.6], benchmark="qm9", valid=0.1), "a", "b", "unique")
    assert few == contrast(study("unique", [0.8], [0.6], samples=(20, 20)), "a", "b", "unique")


@pytest.mark.parametrize("ratio", [False, True])
def test_intervals_hold_the_truth_about_95_times_in_100(ratio):
    rng = np.random.default_rng(0)
    makers = {
        "orbit": lambda: (rng.normal(0.6, 0.06, 3), rng.normal(0.3, 0.05, 3)),
        "valid": lambda: rng.binomial(200, [[0.6], [0.3]]) / 200,
    }
    for score, make in makers.items():
        found = [contrast(study(score, *make()), "a", "b", score, ratio=ratio) for _ in range(1_000)]
        assert 0.93 < np.mean([one.low < (2 if ratio else 0.3) < one.high for one in found]) < 0.98


def test_what_cannot_be_known_has_no_interval():
    assert contrast(study("mmd", [3.0], [1.0]), "a", "b", "mmd") == (2, -math.inf, math.inf, "")
    assert math.isnan(contrast(study("mmd", [3.0], [0.0]), "a", "b", "mmd", ratio=True).value)
    assert math.isnan(contrast(study("mmd", [3.0, 2.0], [1.0]), "a", "b", "fcd").value)
    assert contrast(study("mmd", [3.0, 3.0], [1.0, 1.0]), "a", "b", "mmd") == (2, 2, 2, "seeds")
    with pytest.raises(ReproError, match="Unknown variant 'c'"):
        contrast(study("mmd", [3.0], [1.0]), "a", "c", "mmd")


def test_one_mean_and_one_seeds_pairs_match_scipy():
    a, b = np.random.default_rng(0).random((2, 1, 50)) < 0.6
    assert paired(a, b)[1:3] == pytest.approx(tuple(stats.ttest_rel(a[0] * 1.0, b[0] * 1.0).confidence_interval()))
    assert over_seeds([1, 2, 4])[1:3] == pytest.approx(tuple(stats.ttest_1samp([1, 2, 4], 0).confidence_interval()))


def test_paired_intervals_allow_for_luck_in_both_seeds_and_cases():
    rng = np.random.default_rng(0)
    gaps = (rng.normal(0, 0.1, (3, 1)) + rng.normal(0, 1, 100) + rng.normal(0, 1, (3, 100)) for _ in range(500))
    assert np.mean([(one := paired(gap, 0)).low < 0 < one.high for gap in gaps]) > 0.93


def test_seeds_that_agree_by_luck_keep_the_noise_of_sampling():
    found = contrast(study("valid", [0.15, 0.15, 0.15], [0.29], samples=(80, 80)), "a", "b", "valid")
    reach = stats.t.ppf(0.975, 2) * math.sqrt(0.15 * 0.85 / 80 * (1 / 3 + 1))
    assert found[1:3] == pytest.approx((-0.14 - reach, -0.14 + reach))
