import subprocess
import sys

import gymnasium
import numpy as np
import pandas as pd
import pettingzoo
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from feature_env import Game, Problem, datasets, main_agents_env, parallel_env, single_env


def first_info(env):
    env.reset(seed=0)
    return env.step({agent: agent.startswith("main") for agent in env.agents})[4]["main_0"]


def test_the_registered_ids_build_each_view():
    name = "feature_env/FeatureSelection-v0"
    assert pettingzoo.make("parallel", name, dataset="wdbc").max_num_agents == 60
    assert pettingzoo.make("aec", name, dataset="wdbc").max_num_agents == 60
    main = pettingzoo.make("parallel", "feature_env/MainAgents-v0", dataset="wdbc", max_cycles=5)
    assert (main.max_num_agents, main.max_cycles) == (30, 5)
    assert gymnasium.make(name, dataset="wdbc").action_space.n == 30


def test_importing_the_package_loads_nothing_heavy():
    code = "import sys, feature_env; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "feature_env" in loaded.split()
    assert not {"matplotlib", "numba", "pandas", "scipy", "sklearn"} & set(loaded.split())


@pytest.mark.parametrize("container", [np.asarray, pd.DataFrame, sparse.csr_array])
@pytest.mark.parametrize("labels", [["no", "yes"], [False, True], [-1.5, 7.0]])
def test_containers_and_labels_do_not_change_the_score(table, container, labels):
    X, y = table
    info = first_info(parallel_env(container(X), np.array(labels)[y]))
    assert info == pytest.approx(first_info(parallel_env(X, y)))


def test_an_estimator_and_a_scorer_on_many_classes():
    y = np.repeat(["a", "b", "c"], 20)
    X = pd.get_dummies(y).astype(float)
    info = first_info(parallel_env(X, y, LogisticRegression(), scoring="f1_macro"))
    assert (info["R_m"], info["R_g"]) == pytest.approx((1, 1 / 6))


def test_options_reach_the_problem_and_the_game(table):
    env = parallel_env(*table, feature_groups=[[0, 1]], max_features=2, seed=3, max_evaluations=8)
    assert (env.max_num_agents, env.game.problem.max_features) == (6, 2)
    assert (env.game.draws.seed, env.game.max_evaluations, env.game.reward.name) == (3, 8, "mlp")


@pytest.mark.parametrize("make", [parallel_env, main_agents_env, single_env])
def test_a_view_wraps_an_existing_game(make, table):
    game = Game(Problem(*table))
    assert make(game).game is game


def test_a_named_set_brings_its_groups_unless_they_are_turned_off(table, monkeypatch):
    groups = np.arange(80) // 4
    monkeypatch.setattr(datasets, "load_dataset", lambda name: datasets.Dataset(*table, groups))
    draw = parallel_env(dataset="musk2").game.draws(0)
    assert not set(groups[draw.train]) & set(groups[draw.test])
    assert parallel_env("musk2").game.problem.groups is not None
    assert parallel_env(dataset="musk2", groups=None).game.problem.groups is None
    assert parallel_env(dataset="musk2", groups=False).game.problem.groups is None


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda X, y: parallel_env(), ValueError, "either a table"),
        (lambda X, y: parallel_env(X, y, dataset="wdbc"), ValueError, "either a table"),
        (lambda X, y: parallel_env(X), ValueError, "target y is None"),
        (lambda X, y: parallel_env("wdbc", y), ValueError, "y cannot be given"),
        (lambda X, y: parallel_env(dataset="wbdc"), ValueError, "wdbc"),
        (lambda X, y: parallel_env(X, y, "mpl"), ValueError, "Unknown reward"),
        (lambda X, y: parallel_env(X, y, max_cycles=0), ValueError, "max_cycles"),
        (lambda X, y: parallel_env(X, y, max_cycles=1.5), ValueError, "max_cycles"),
        (lambda X, y: parallel_env(X, y, render_mode="png"), ValueError, "render_mode"),
        (lambda X, y: parallel_env(X, y).reset(seed=-1), ValueError, "seed must be"),
        (lambda X, y: parallel_env(X, y, max_feature=2), TypeError, "'max_feature'.*max_features"),
        (lambda X, y: parallel_env(Problem(X, y), cost=1), TypeError, "'cost'"),
        (lambda X, y: parallel_env(Game(Problem(X, y)), reward="knn"), TypeError, "'reward'"),
    ],
)
def test_a_mistake_is_named(table, call, error, message):
    with pytest.raises(error, match=message):
        call(*table)
