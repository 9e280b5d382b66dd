import errno
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import fbeta_score, make_scorer
from sklearn.model_selection import GridSearchCV, KFold, RepeatedKFold
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from feature_agents import Budget, FeatureSelector, Interrupted, Settings, estimate, search
from feature_agents.floor import RandomSearch
from feature_agents.searching import fingerprint
from feature_env import Game, Problem
from feature_env.rewards import auto

X = np.random.RandomState(0).rand(60, 6)
Y = (X[:, 0] > X[:, 1]).astype(int)
PROBLEM = Problem(X, Y)
SETTINGS = Settings("random", "linear", budget=Budget(episodes=6))


@pytest.fixture
def settings(tmp_path):
    return replace(SETTINGS, checkpoint=tmp_path)


@pytest.fixture
def played(monkeypatch):
    """The episodes that were really evaluated."""
    episodes, evaluate = [], Game.evaluate
    monkeypatch.setattr(
        Game, "evaluate", lambda game, masks: episodes.append(game.episode) or evaluate(game, masks)
    )
    return episodes


def interrupt_after(episodes):
    left = iter(range(episodes - 1))

    def watch(*arguments):
        if next(left, None) is None:
            raise KeyboardInterrupt

    return watch


def assert_same(run, other):
    np.testing.assert_array_equal(np.hstack(run.history.scores), np.hstack(other.history.scores))
    np.testing.assert_array_equal(run.order, other.order)
    np.testing.assert_array_equal(run.subset, other.subset)
    assert (run.evaluations, run.stopped) == (other.evaluations, other.stopped)


@pytest.mark.parametrize("policy", ["paired", "paper"])
def test_a_resume_plays_only_the_rest_and_ends_the_same_on_other_cores(policy, settings, played):
    settings = replace(settings, policy=policy, budget=Budget(episodes=30), n_jobs=1)
    with pytest.raises(Interrupted):
        search(PROBLEM, settings, watch=interrupt_after(4))
    resumed = search(PROBLEM, replace(settings, n_jobs=2))
    assert played == list(range(len(resumed.history)))
    assert_same(resumed, search(PROBLEM, replace(settings, checkpoint=None)))


def test_an_estimate_resumes_inside_a_fold(settings, played):
    with pytest.raises(Interrupted) as caught:
        estimate(PROBLEM, settings, watch=interrupt_after(15))
    resumed = estimate(PROBLEM, settings)
    assert len(played) == 6 * 6
    whole = estimate(PROBLEM, SETTINGS)
    assert (resumed.score, resumed.low) == (whole.score, whole.low)
    np.testing.assert_array_equal(caught.value.run.subset, whole.run.subset)


def test_a_selector_with_no_seeds_resumes(tmp_path, played):
    options = {"policy": "random", "episodes": 3, "cv": KFold(3, shuffle=True)}
    first, second = (FeatureSelector(**options, checkpoint=tmp_path).fit(X, Y) for _ in range(2))
    assert first.history_.equals(second.history_)
    assert len(list(tmp_path.iterdir())) == 1


def test_clones_in_a_grid_search_do_not_collide(tmp_path):
    def scores(checkpoint):
        selector = FeatureSelector(
            reward="linear", policy="random", episodes=2, random_state=0, checkpoint=checkpoint
        )
        grid = {"featureselector__max_features": [2, 3]}
        tuned = GridSearchCV(make_pipeline(selector, GaussianNB()), grid, cv=2, refit=False)
        with pytest.warns(match="no better"):
            return tuned.fit(X, np.arange(60) % 2).cv_results_["mean_test_score"].tolist()

    assert scores(tmp_path) == scores(tmp_path) == scores(None)
    assert len(list(tmp_path.iterdir())) == 4


def scaled_by(factor):
    return make_pipeline(FunctionTransformer(lambda X: X * factor), GaussianNB())


def test_the_key_changes_with_all_that_matters_and_nothing_else():
    def keys(n_jobs):
        changes = [
            {},
            {"seed": 1},
            {"policy": RandomSearch},
            {"budget": Budget(episodes=7)},
            *({"reward": LogisticRegression(C=C, verbose=n_jobs)} for C in (1, 2)),
            *({"reward": scaled_by(factor)} for factor in (1, 2)),
            *({"scoring": make_scorer(fbeta_score, beta=beta)} for beta in (1, 2)),
            {"scoring": lambda model, X, y: 1.0},
            {"scoring": lambda model, X, y: 2.0},
            *({"cv": RepeatedKFold(n_splits=n)} for n in (2, 3)),
            *({"cv": KFold(n).split(X)} for n in (2, 3)),
        ]
        problems = [
            Problem(np.where(X[5, 5] == X, 0, X), Y),
            Problem(X[::-1], Y),
            Problem(X, 1 - Y),
            Problem(X, Y, task="regression"),
            Problem(X, Y, groups=np.arange(60) // 2),
            Problem(X, Y, weights=X[:, 0]),
            Problem(X, Y, keep=[0]),
            Problem(X, Y, max_features=2),
            Problem(X, Y, feature_groups=[[0, 1]]),
        ]
        same = replace(SETTINGS, n_jobs=n_jobs, checkpoint=str(n_jobs))
        return [fingerprint(PROBLEM, replace(same, **change)) for change in changes] + [
            fingerprint(problem, same) for problem in problems
        ]

    assert keys(1) == keys(2)
    assert len(set(keys(1))) == len(keys(1))


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (lambda text: text[: len(text) // 2], "damaged"),
        (lambda text: "", "damaged"),
        (lambda text: "[]", "damaged"),
        (lambda text: text.replace("]]", ", 1]]"), "checksum"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "version 2"),
    ],
)
def test_a_damaged_checkpoint_is_refused_and_left_alone(damage, reason, settings, tmp_path):
    search(PROBLEM, settings)
    [path] = tmp_path.iterdir()
    path.write_text(damaged := damage(path.read_text()))
    with pytest.raises(ValueError, match=reason):
        search(PROBLEM, settings)
    assert path.read_text() == damaged


def test_a_damaged_fold_is_refused_before_any_work(settings, tmp_path, played):
    estimate(PROBLEM, settings)
    *others, last = tmp_path.rglob("*.json")
    last.write_text("{")
    for path in others:
        path.unlink()
    played.clear()
    with pytest.raises(ValueError, match="damaged"):
        estimate(PROBLEM, settings)
    assert not played


def test_a_policy_that_does_not_repeat_itself_is_refused_unless_timed(settings, played):
    seeds = iter(range(4))
    wayward = replace(
        settings,
        policy=lambda problem, _: RandomSearch(problem, np.random.default_rng(next(seeds))),
    )
    search(PROBLEM, wayward)
    with pytest.raises(ValueError, match="episode 0 the policy asks for other subsets"):
        search(PROBLEM, wayward)
    timed = replace(wayward, budget=Budget(episodes=6, seconds=1e6))
    assert len(search(PROBLEM, timed).history) == len(search(PROBLEM, timed).history) == 6
    assert len(played) == 18


def test_a_spent_time_budget_stays_spent(settings, played):
    settings = replace(settings, budget=Budget(episodes=10**6, seconds=0.01))
    first = search(PROBLEM, settings)
    assert_same(search(PROBLEM, settings), first)
    assert len(played) == len(first.history)


def test_a_full_disk_is_a_clear_error_and_keeps_the_last_checkpoint(
    settings, tmp_path, monkeypatch
):
    def no_space(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with pytest.raises(Interrupted):
        search(PROBLEM, settings, watch=interrupt_after(2))
    monkeypatch.setattr(os, "fsync", no_space)
    with pytest.raises(OSError, match=r"Cannot write .*No space"):
        search(PROBLEM, settings)
    [path] = tmp_path.iterdir()
    assert len(json.loads(path.read_text())["episodes"]) == 2


def test_a_version_1_checkpoint_still_opens(settings, tmp_path, played):
    shutil.copytree(Path(__file__).parent / "checkpoint_v1", tmp_path, dirs_exist_ok=True)
    [path] = tmp_path.iterdir()
    stored = [episode[1:] for episode in json.loads(path.read_text())["episodes"]]
    run = search(PROBLEM, settings)
    assert played == [4, 5]
    assert np.array(run.history.scores[:4]).tolist() == stored


def test_a_checkpoint_that_names_no_reward_resumes_with_its_own(tmp_path):
    # On this table the trial is so close that rounding decides it.
    powers = np.random.RandomState(827).randint(-9, 10, (30, 8))
    problem = Problem(np.ldexp(1.0, powers), powers[:, :3].sum(axis=1) > 0)
    shutil.copytree(Path(__file__).parent / "checkpoint_v1_auto", tmp_path, dirs_exist_ok=True)
    [path] = tmp_path.iterdir()
    stored = [episode[1:] for episode in json.loads(path.read_text())["episodes"]]
    run = search(problem, Settings(budget=Budget(episodes=4), checkpoint=tmp_path))
    assert run.reward == "trees"
    assert [scores.tolist() for scores in run.history.scores] == stored


def test_a_resume_keeps_the_reward_that_the_trial_picked(settings, monkeypatch):
    settings = replace(settings, reward="auto")
    monkeypatch.setattr(auto, "choose_reward", lambda *_: "knn")
    whole = search(PROBLEM, replace(settings, checkpoint=None))
    with pytest.raises(Interrupted):
        search(PROBLEM, settings, watch=interrupt_after(2))
    monkeypatch.setattr(auto, "choose_reward", lambda *_: "trees")
    assert_same(search(PROBLEM, settings), whole)


SCRIPT = """
import sys, time
import numpy as np
from sklearn.naive_bayes import GaussianNB
from feature_agents import FeatureSelector, checkpoint

class Slow(GaussianNB):
    def fit(self, X, y):
        time.sleep(float(sys.argv[2]))
        return super().fit(X, y)

checkpoint.SECONDS_BETWEEN_SAVES, checkpoint._SAVING_SHARE = 0, 1  # kills often meet a write
X = np.random.RandomState(0).rand(200, 30)
selector = FeatureSelector(Slow(), episodes=60, checkpoint=sys.argv[1]).fit(X, X[:, 0] > X[:, 1])
print(selector.ranking_.tolist(), selector.history_.to_csv())
"""


@pytest.mark.slow
def test_a_run_survives_real_kills(tmp_path):
    def command(folder, delay):
        return [sys.executable, "-c", SCRIPT, tmp_path / folder, str(delay)]

    def saved():
        paths = (tmp_path / "killed").glob("*.json")
        return sum(len(json.loads(path.read_text())["episodes"]) for path in paths)

    for kill in (signal.SIGKILL, signal.SIGINT, signal.SIGKILL):
        goal = saved() + 3
        with subprocess.Popen(command("killed", 0.05), stderr=subprocess.DEVNULL) as process:
            while saved() < goal:
                assert process.poll() is None
                time.sleep(0.01)
            process.send_signal(kill)
        assert process.returncode != 0
    resumed, whole = (subprocess.check_output(command(name, 0)) for name in ("killed", "whole"))
    assert resumed == whole
    assert len(list((tmp_path / "killed").glob("*.json"))) == 1
