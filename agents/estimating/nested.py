"""Select features, and say how well they do on rows that the search never saw."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from joblib import effective_n_jobs
from sklearn.utils.parallel import Parallel, delayed

from feature_env import Problem
from feature_env.arrays import Floats
from feature_env.copies import splits_within
from feature_env.metrics import metric_name

from ..checkpoint import Checkpoint
from ..cluster import connect, exit_with_parent
from ..searching import Settings, fingerprint, search, tidied
from ..training import Interrupted, Run, Watcher
from .folds import Fold, curve_sizes, judge_run, judging_model, search_and_judge
from .intervals import Pool, deal_blocks
from .outer_splits import outer_splits


@dataclass(frozen=True)
class Estimate:
    """A subset, and scores that come from held-out rows alone.

    Attributes:
        run: the search whose subset to use. With folds it saw all rows, and the scores
            estimate that procedure. With one hold-out, they are this very subset's.
        selected: the names of its columns.
        metric, model, method: what was measured, with which model, and on which splits.
        n_folds: the number of outer splits; 1 for one hold-out.
        score, low, high: the held-out score, and its 95% interval.
        all_features, no_features: the same model's scores with every feature, and with none.
            `all_features` is NaN if the user's estimator fails on them.
        frequency: float [N], the share of the folds that chose each feature; None for one hold-out.
        sizes, scores_by_size: the held-out scores of the search's best 1, 2, 4, ... features.
    """

    run: Run
    selected: list[str]
    metric: str
    model: str
    method: str
    n_folds: int
    score: float
    low: float
    high: float
    all_features: float
    no_features: float
    frequency: Floats | None
    sizes: list[int]
    scores_by_size: list[float]

    @property
    def beats_none(self) -> bool:
        """Whether the whole interval lies above the score of no features."""
        return self.low > self.no_features


def estimate(
    problem: Problem,
    settings: Settings | None = None,
    *,
    watch: Watcher | None = None,
    on_search: Callable[[int, int], None] | None = None,
) -> Estimate:
    """Search `problem`, and judge the search on outer folds or, if it is large, on one hold-out.

    The searches share a time budget. The one behind `Estimate.run` comes first, and Ctrl-C
    raises `Interrupted` with it.

    Args:
        watch: follows each episode of the searches that run in this process.
        on_search: called with (searches done, searches in all), at the start and after each.
    """
    settings = _with_own_folder(problem, settings or Settings())
    problem, settings = tidied(problem, settings)
    given = settings.cv if isinstance(settings.cv, list) else None
    has_scorer, rng = settings.scoring is not None, np.random.default_rng([settings.seed, 1])
    grouped, splits = outer_splits(problem, given, has_scorer, rng)
    blocks = deal_blocks(grouped, has_scorer, rng)
    n_searches = 1 if len(splits) == 1 else 1 + len(splits)
    if seconds := settings.budget.seconds:
        settings = replace(settings, budget=replace(settings.budget, seconds=seconds / n_searches))
    folds = [Fold(train, test, blocks, settings) for train, test in splits]
    if given:  # a search takes the rest of the user's splits, as far as they lie in its rows
        inner = (splits_within(given, fold.train, problem.n_rows) or None for fold in folds)
        folds = [
            replace(fold, settings=replace(settings, cv=cv))
            for fold, cv in zip(folds, inner, strict=True)
        ]

    report = on_search or (lambda done, total: None)
    report(0, n_searches)
    searched = problem.take(folds[0].train) if n_searches == 1 else problem
    run = search(searched, folds[0].settings if n_searches == 1 else settings, watch=watch)
    try:
        report(1, n_searches)
        model, sizes = judging_model(searched, settings, run), curve_sizes(problem, run)
        del searched
        problem.forget_encoding()  # each fold builds its own, and workers need not be sent it
        if n_searches == 1:
            verdicts = [judge_run(problem, folds[0], run, model, sizes)]
        else:
            verdicts = []
            with connect(None):
                for verdict in _search_folds(problem, folds, sizes, settings.n_jobs, watch):
                    verdicts.append(verdict)
                    report(1 + len(verdicts), n_searches)
    except KeyboardInterrupt:
        raise Interrupted(replace(run, stopped="interrupted")) from None

    pool = Pool(grouped, [verdict.test for verdict in verdicts], blocks, has_scorer)
    score, low, high = pool.interval([verdict.chosen for verdict in verdicts])
    by_size = {
        size: pool.score([verdict.by_size[size] for verdict in verdicts])
        for size in sizes
        if all(size in verdict.by_size for verdict in verdicts)
    }
    metric = metric_name(problem, settings.scoring)
    subsets = [verdict.subset for verdict in verdicts]
    return Estimate(
        run=run,
        selected=problem.names(run.subset),
        metric=metric,
        model=model if isinstance(model, str) else run.reward,
        method="one hold-out" if n_searches == 1 else f"{len(folds)} outer folds",
        n_folds=len(folds),
        score=score,
        low=low,
        high=min(high, max(score, _best_possible(settings.scoring))),
        all_features=by_size.get(problem.n_features, np.nan),
        no_features=pool.score([verdict.no_features for verdict in verdicts]),
        frequency=None if n_searches == 1 else np.mean(subsets, axis=0),
        sizes=list(by_size),
        scores_by_size=list(by_size.values()),
    )


def _with_own_folder(problem: Problem, settings: Settings) -> Settings:
    """Keep the searches' checkpoints together, and refuse a damaged one before any work."""
    if settings.checkpoint is None:
        return settings
    folder = Path(settings.checkpoint) / f"estimate-{fingerprint(problem, settings)}"
    for path in folder.glob("search-*.json"):
        Checkpoint(path)
    return replace(settings, checkpoint=folder)


def _search_folds(
    problem: Problem, folds: list[Fold], sizes: list[int], n_jobs: int | None, watch: Watcher | None
) -> Any:
    """Yield the folds' verdicts. Either the folds share the cores, or each search has them all."""
    if effective_n_jobs(n_jobs) == 1:
        return (search_and_judge(problem, fold, sizes, watch) for fold in folds)
    folds = [replace(fold, settings=replace(fold.settings, n_jobs=1)) for fold in folds]
    tasks = (delayed(search_and_judge)(problem, fold, sizes) for fold in folds)
    parallel = Parallel(n_jobs, batch_size=1, return_as="generator", initializer=exit_with_parent)
    return parallel(tasks)


def _best_possible(scoring: Any) -> float:
    if scoring is None:
        return 1.0
    if not isinstance(scoring, str) or scoring in (
        "positive_likelihood_ratio",
        "mutual_info_score",
    ):
        return np.inf
    return 0.0 if scoring.startswith("neg_") else 1.0
