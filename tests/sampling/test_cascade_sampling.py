import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import repro
from repro import ReproError
from repro.data.cascades.simulation import simulate
from repro.metrics.cascades import is_tree

REAL = simulate("weibo")


@pytest.fixture(scope="module")
def weibo():
    return repro.load("weibo")


def test_given_users_keep_their_ids_and_profiles(weibo):
    users = REAL.select(range(3)).to_frame().drop(columns=["parent", "delay_s", "label"])
    users["node"] = [f"user {k}" for k in range(len(users))]
    drawn = weibo.sample(users=users.sample(frac=1, random_state=0), seed=0)
    assert len(drawn) == 3 and is_tree(drawn).all()
    back = drawn.to_frame().set_index("node").loc[users["node"], users.columns.drop("node")]
    pd.testing.assert_frame_equal(back, users.set_index("node"), check_dtype=False, check_index_type=False)
    with pytest.raises(ReproError, match="lack: followers"):
        weibo.sample(users=users.drop(columns="followers"))


def test_synthetic_users_come_in_any_number(weibo):
    assert weibo.sample(3, nodes=7, seed=0).sizes.tolist() == [7, 7, 7]


def test_a_lone_sources_profile_is_not_handed_out_as_synthetic():
    one = REAL.select([REAL.sizes.argmax()])
    drawn = repro.train(one, model="star").sample(20, seed=0)
    assert not (drawn.users.profiles == one.users.profiles[0]).all(1).any()


def test_a_model_with_a_cap_draws_synthetic_cascades_within_it():
    cap = int(np.median(REAL.sizes))
    model = repro.train(REAL, model="graphvae", steps=1, settings={"most_users": cap})
    assert model.sample(20, seed=0).sizes.max() <= cap


def test_sampling_does_not_wait_for_scipy_stats():
    script = "import sys, repro.pddm.population, repro.metrics.cascades; assert 'scipy.stats' not in sys.modules"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
