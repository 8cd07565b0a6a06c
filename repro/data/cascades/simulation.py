"""Simulated cascades, which stand in for the real ones. They have the same columns, and are fitted to nothing."""

import numpy as np

from repro.data.cascadeset import PROFILE, Cascades, Users

_COUNT = 400
_TWO, _FOUR = ("non-rumor", "rumor"), ("non-rumor", "false", "true", "unverified")
# The seed, the median size, the features and the labels.
_RECIPES: dict[str, tuple[int, int, tuple[str, ...], tuple[str, ...]]] = {
    "weibo": (0, 40, PROFILE, _TWO),
    "pheme": (1, 12, PROFILE, _TWO),
    "twitter15": (2, 45, (), _FOUR),
    "twitter16": (3, 45, (), _FOUR),
}


def simulate(benchmark: str) -> Cascades:
    """Each user reposts an earlier one, chosen in proportion to followers^0.8 times that post's random appeal.

    Sources tend to have many followers, and rumours spread among younger accounts.
    """
    seed, median, features, names = _RECIPES[benchmark]
    rng = np.random.default_rng(seed)
    sizes = rng.lognormal(np.log(median), 0.7, _COUNT).clip(2, 300).astype(np.int64)
    labels = rng.choice(names, _COUNT)
    first = (sizes.cumsum() - sizes).repeat(sizes)
    n = len(first)
    source, rumour = first == np.arange(n), (labels != "non-rumor").repeat(sizes)
    fame = rng.normal(5.5 + source * (7 - rumour), 1.8)  # the logarithm of the follower count
    profile = {
        "verified": rng.logistic(fame) > 9.5,
        "tweets": rng.lognormal(5 + 0.3 * fame, 1),
        "account_age_days": rng.gamma(3, np.where(rumour, 200, 320)),
        "followers": np.exp(fame),
        "followees": rng.lognormal(4.5 + 0.15 * fame, 0.8),
        "description_len": rng.gamma(2, 12, n) * (rng.logistic(fame) > 4),
        "has_location": rng.random(n) < 0.8,
    }
    profiles = np.floor([profile[name] for name in features], dtype=float).reshape(-1, n).T

    reach = np.exp(0.8 * fame) * rng.lognormal(0, 0.7, n)
    before = reach.cumsum() - reach
    chosen = before.searchsorted(rng.uniform(before[first], before), side="right") - 1
    clock = np.ceil(rng.lognormal(4, 1.5, n)).cumsum()
    return Cascades(
        Users(features, sizes, profiles), np.where(source, -1, chosen - first), clock - clock[first], labels
    )
