"""One seed of one experiment, under the paper's protocol or with rows held out."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from feature_env import Game, Problem
from feature_env.draws import Draw
from feature_env.splits import Splitter

from ..benchmark.jobs import Record
from ..policy import Budget
from ..searching import search
from .plan import Experiment
from .readings import settings_of

BLOCK = 100  # episodes to a point of figures 5 and 6
JUDGE_FITS = 20  # the network's score swings with its starting weights, so a judge averages
SEARCHED_ROWS = 20_000  # at most, when rows are held out; the judge is fitted on all of the 70%
LONG_RUN = 10**9  # rows × evaluations from which a search is saved as it goes


def run_trial(problem: Problem, experiment: Experiment, seed: int, folder: Path | None) -> Record:
    """Search, and return the search scores, and the held-out scores if rows were held out.

    `best` is the highest R_m seen, and `late` is the mean R_m of the last tenth of the episodes.
    `R_m` and `sizes` are means for each 100 episodes.
    """
    train, test = Splitter(problem).split(np.random.default_rng([seed, 1]))
    searched = problem.take(train[:SEARCHED_ROWS]) if experiment.holds_out else problem
    is_long = searched.n_rows * (experiment.evaluations or 0) >= LONG_RUN
    settings = replace(
        settings_of(experiment.method, searched),
        budget=Budget(evaluations=experiment.evaluations),
        seed=seed,
        n_jobs=1,
        checkpoint=folder if is_long else None,
    )
    run = search(searched, settings)

    episodes = run.history.to_frame()
    blocks = episodes.groupby(episodes.index // BLOCK).mean().round(5)
    record = {
        "best": run.history.best_score,
        "late": episodes["R_m"].iloc[len(episodes) * 9 // 10 :].mean(),
        "size": int(run.subset.sum()),
        "subset": np.flatnonzero(run.subset).tolist(),
        "R_m": blocks["R_m"].tolist(),
        "sizes": blocks["size"].tolist(),
        "episodes": len(episodes),
        "spent": run.evaluations,
        "seconds": run.seconds,
    }
    if experiment.holds_out:
        everything = np.ones(problem.n_features, bool)
        masks = np.array([run.subset, run.history.best_seen, everything, ~everything])
        network = Game(problem, "mlp", n_jobs=1).reward
        draws = (Draw(train, test, seed * JUDGE_FITS + fit) for fit in range(JUDGE_FITS))
        scores = np.mean([network(masks, draw) for draw in draws], axis=0).tolist()
        names = ("held_out", "best_held_out", "all_features", "majority")
        record |= dict(zip(names, scores, strict=True))
    return record
