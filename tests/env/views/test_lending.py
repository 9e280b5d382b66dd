import copy
import os
import pickle

import pytest

from feature_env import BudgetSpent, EnvMaker, Game, Problem


def step_once(env, seed=None):
    env.reset(seed=seed)
    if hasattr(env, "agents"):
        return env.step(dict.fromkeys(env.agents, 1))
    return env.step([1] * 4)


def test_all_views_and_their_copies_spend_one_budget(table):
    game = Game(Problem(*table), max_evaluations=8)
    make_env = EnvMaker(game)
    single = make_env("single", max_cycles=3)
    views = [make_env(), pickle.loads(pickle.dumps(make_env("main"))), copy.deepcopy(single)]
    left = [step_once(env) and make_env.evaluations_left for env in [*views, single, make_env()]]
    assert left == [6, 4, 3, 2, 0]
    assert game.evaluations == 8
    with pytest.raises(BudgetSpent):
        step_once(single, seed=1)


def test_a_learners_seed_does_not_change_the_draws(table):
    make_env = EnvMaker(Game(Problem(*table), seed=5, fresh_splits=True))
    game = Game(Problem(*table), seed=5, fresh_splits=True)
    paid = [step_once(make_env("single"), seed=0)[1] for _ in range(8)]
    assert paid == [game.evaluate([[1] * 4])[0] for _ in range(8)]
    assert (make_env.seed, make_env.evaluations_left) == (5, None)


def test_another_process_cannot_play_uncounted(table, monkeypatch):
    env = EnvMaker(Game(Problem(*table)))("single")
    sent = pickle.dumps(env)
    monkeypatch.setattr(os, "getpid", lambda: -1)
    with pytest.raises(RuntimeError, match="without subprocesses"):
        pickle.loads(sent)
    with pytest.raises(RuntimeError, match="without subprocesses"):
        step_once(env)


def test_an_unknown_view_is_named(table):
    with pytest.raises(ValueError, match="parallel, main, single"):
        EnvMaker(Game(Problem(*table)))("gym")
