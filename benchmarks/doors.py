"""Time and memory of every reward, policy and interface, on tables of five shapes.

    python benchmarks/doors.py [rewards] [doors] [policies] [scaling]

Times are processor time on one core, with a warm cache. Memory is what a job adds at its peak.
"""

import os
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from functools import partial
from itertools import pairwise

import numpy as np
import pandas as pd
import peers
from scipy import sparse
from shapes import SHAPES, TASKS, make_table, measured, megabytes, target
from sklearn.feature_selection import f_classif
from threadpoolctl import threadpool_limits

import feature_env
from feature_agents import Budget, FeatureSelector, Settings, search
from feature_agents.benchmark.tables import markdown
from feature_agents.catalogue import POLICIES
from feature_env import Game, Problem
from feature_env.judges import Judge
from feature_env.rewards import BUILT_IN

SUBSET, PEER_LIMIT = 20, 30
CHAINS = [
    ["1,000 × 100", "10,000 × 100", "100,000 × 100", "1,000,000 × 100"],
    ["1,000 × 100", "1,000 × 1,000", "1,000 × 10,000"],
    ["10,000 × 100", "10,000 × 1,000", "10,000 × 10,000"],
]


def milliseconds(call: Callable, at_least: float = 0.2) -> float:
    began, calls = time.process_time(), 0
    while (spent := time.process_time() - began) < at_least:
        call()
        calls += 1
    return 1e3 * spent / calls


def random_masks(problem: Problem, count: int, size: int = SUBSET) -> np.ndarray:
    rng = np.random.default_rng(0)
    return np.array([rng.permutation(problem.n_features) < size for _ in range(count)])


def digits(number: float) -> str:
    """Three significant digits, without an exponent."""
    return f"{float(f'{number:.3g}'):,g}"


def cell(seconds: float, memory: float) -> str:
    return (
        f"{seconds:.2g} s, {memory:,.0f} MB"
        if seconds < 99
        else f"{seconds:.0f} s, {memory:,.0f} MB"
    )


def on_scikit_learn(problem: Problem, name: str, *subset_and_rows: np.ndarray) -> float:
    trial = Judge(problem, name).trial(*subset_and_rows)
    if name == "trees":  # the judge's model is larger than the reward's
        trial.model.set_params(max_iter=12, learning_rate=0.35, max_leaf_nodes=12, max_bins=48)
        trial.train.weights = None
    return trial.fit().score()


def rewards(X: object, signal: np.ndarray) -> dict:
    """One evaluation of 20 features, and its speed-up over scikit-learn on the same split."""
    column = {}
    for task, n_classes in TASKS.items():
        problem = Problem(X, target(signal, n_classes))
        masks = random_masks(problem, 4)
        for name in BUILT_IN:
            game = Game(problem, name, n_jobs=1)
            game.evaluate(masks), game.evaluate(masks)  # the second lays out a kept split
            ours = milliseconds(partial(game.evaluate, masks)) / len(masks)
            draw = game.draws(0)
            rows = game.reward.rows(draw) if hasattr(game.reward, "rows") else draw[:2]
            column[f"{name}, {task}"] = f"{ours:.3g} ms"
            if len(draw.train) < 30_000:  # beyond that, scikit-learn's network takes a minute
                theirs = milliseconds(partial(on_scikit_learn, problem, name, masks[0], *rows))
                column[f"{name}, {task}"] += f" ({theirs / ours:.0f}×)"
    return column


def doors(X: object, signal: np.ndarray) -> dict:
    """A joint step of 20 features each on the linear reward, and whole default selections."""
    y = target(signal, 2)
    fit = measured(partial(FeatureSelector(n_jobs=1, random_state=0).fit, X, y))
    column = {"the table": f"{megabytes(X):,.0f} MB", "FeatureSelector.fit": cell(*fit)}
    numbers = pd.get_dummies(X).fillna(0) if isinstance(X, pd.DataFrame) else X
    for name, peer in {
        "peer: forest importance": partial(peers.forest, numbers, y, None, 0),
        "peer: univariate F-test": partial(f_classif, numbers, y),
    }.items():
        taken = measured(peer, PEER_LIMIT)
        column[name] = cell(*taken) if np.isfinite(taken[0]) else f"over {PEER_LIMIT} s"
    if not sparse.issparse(X):
        column["marfs select, whole process"] = cell(*command_line(X, y))

    game = Game(Problem(X, y), "linear", n_jobs=1)
    masks = random_masks(game.problem, 2).astype(np.int8)
    parallel = feature_env.parallel_env(game, max_cycles=10**9)
    single = feature_env.single_env(game, max_cycles=10**9)
    parallel.reset(seed=0), single.reset(seed=0)
    steps = {
        "array core, a step": partial(game.step, *masks),
        "PettingZoo, a step": partial(
            parallel.step, dict(zip(parallel.agents, masks.ravel().tolist(), strict=True))
        ),
        "Gymnasium, two steps": lambda: [single.step(mask) for mask in masks],
    }
    game.step(*masks)
    return column | {name: f"{milliseconds(step):.3g} ms" for name, step in steps.items()}


def command_line(X: object, y: np.ndarray) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/table.parquet"
        measured(lambda: pd.DataFrame(X).rename(columns=str).assign(target=y).to_parquet(path))
        command = [sys.executable, "-m", "feature_agents", "select", path, "--jobs", "1"]
        # A shell in between, so that this process's memory is not counted as the command's.
        timer = "import os,subprocess,sys;p=subprocess.Popen(sys.argv[1:],stdout=-3,stderr=-3)"
        timer += ";_,s,u=os.wait4(p.pid,0);print(*u);sys.exit(s>0)"
        usage = subprocess.check_output([sys.executable, "-c", timer, *command]).split()
    return float(usage[0]) + float(usage[1]), float(usage[2]) / 976.6


def policies(X: object, signal: np.ndarray) -> dict:
    """A search for at most 20 features in 200 evaluations of the linear reward."""
    problem = Problem(X, target(signal, 2), max_features=SUBSET)
    problem.encoding  # noqa: B018  (the doors table counts this cost)
    budget = Budget(evaluations=200)
    return {
        name: cell(*measured(partial(search, problem, Settings(name, "linear", budget=budget))))
        for name in POLICIES
    }


def scaling() -> pd.DataFrame:
    """The median time of an episode on half the features, and its growth along each chain."""
    shapes = list(dict.fromkeys(shape for chain in CHAINS for shape in chain))
    tables = map(make_table, shapes)
    problems = [Problem(X, target(signal, 2)) for X, signal in tables]
    columns = {}
    for name in BUILT_IN:
        episodes = [
            partial(
                Game(problem, name, fresh_splits=name != "mlp", n_jobs=1).evaluate,
                random_masks(problem, 2, problem.n_features // 2),
            )
            for problem in problems
        ]
        # The shapes take turns, so that a slow spell hits all. The first two rounds set up.
        rounds = [[milliseconds(episode, 0.1) for episode in episodes] for _ in range(11)]
        times = dict(zip(shapes, np.median(rounds[2:], axis=0), strict=True))
        columns[name] = {
            f"{small} to {large}": f"{digits(times[small])} to {digits(times[large])} ms, "
            f"{times[large] / times[small]:.1f}×"
            for chain in CHAINS
            for small, large in pairwise(chain)
        }
    return pd.DataFrame(columns)


def warm_up() -> None:
    X, signal = make_table("300 × 30")
    for reward in BUILT_IN:
        FeatureSelector(reward=reward, episodes=3).fit(X, signal > 0)
    for policy in POLICIES:
        FeatureSelector(policy=policy, reward="linear", episodes=3).fit(X, signal > 0)


if __name__ == "__main__":
    os.environ["OMP_NUM_THREADS"] = "1"
    warnings.simplefilter("ignore")
    by_shape = {"rewards": rewards, "doors": doors, "policies": policies}
    with threadpool_limits(1):
        warm_up()
        for part in sys.argv[1:] or [*by_shape, "scaling"]:
            if part == "scaling":
                table = scaling()
            else:
                table = pd.DataFrame(
                    {shape: by_shape[part](*make_table(shape)) for shape in SHAPES}
                )
            print(markdown(table.reset_index(names=part)), flush=True)
