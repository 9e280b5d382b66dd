"""From what a search leaves behind to a `Result`."""

from collections.abc import Sequence

from feature_env import Problem

from ..catalogue import find_policy, policy_name
from ..estimating import Estimate
from ..searching import Settings
from ..training import Run
from .episodes import finite, make_curves, make_replay
from .result import Data, Feature, HeldOut, Result, Search


def describe(
    problem: Problem,
    settings: Settings,
    outcome: Estimate | Run,
    *,
    source: str | None = None,
    target: str | None = None,
    group: str | None = None,
    notes: Sequence[str] = (),
) -> Result:
    """Describe what `estimate` or `search` returned. The keywords label the table."""
    estimate, run = (outcome, outcome.run) if isinstance(outcome, Estimate) else (None, outcome)
    stability = estimate.frequency if estimate else None
    features = [
        Feature(
            problem.feature_names[position],
            bool(run.subset[position]),
            round(float(run.probabilities[position]), 4),
            None if stability is None else round(float(stability[position]), 4),
        )
        for position in run.order
    ]
    shape = (problem.n_classes, problem.n_rows, len(problem.column_names))
    length = (len(run.history), int(run.evaluations), run.stopped)
    return Result(
        status="unfinished" if run.stopped == "interrupted" else "finished",
        selected=problem.names(run.subset),
        metric=estimate.metric if estimate else None,
        held_out=_held_out(estimate) if estimate else None,
        data=Data(source, target, group, problem.task, *shape, list(notes)),
        search=Search(policy_name(settings.policy), run.reward, int(settings.seed), *length),
        features=features,
        curves=make_curves(run.history),
        replay=make_replay(run.history, run.order, find_policy(settings.policy)),
    )


def _held_out(estimate: Estimate) -> HeldOut:
    return HeldOut(
        score=float(estimate.score),
        low=float(estimate.low),
        high=float(estimate.high),
        all_features=finite(estimate.all_features),
        no_features=float(estimate.no_features),
        beats_none=bool(estimate.beats_none),
        model=estimate.model,
        method=estimate.method,
        folds=estimate.n_folds,
        sizes=[int(size) for size in estimate.sizes],
        scores_by_size=[finite(score) for score in estimate.scores_by_size],
    )
