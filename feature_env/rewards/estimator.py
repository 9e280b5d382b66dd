"""Any scikit-learn estimator, with any scorer, as the reward."""

import logging
import time
from typing import Any

import numpy as np
from joblib.parallel import effective_n_jobs, get_active_backend
from sklearn.pipeline import Pipeline
from sklearn.utils.parallel import Parallel, delayed

from ..arrays import Floats, Mask
from ..draws import Draw
from ..judges import Judge, Trial, quietly
from ..metrics import class_agreement
from ..problem import Problem

SLOW_SECONDS = 0.02  # a quicker evaluation costs less than sending it to a worker
_PROBE_SHARES = (1.0, 0.0, 0.0, 0.0, 0.1, 0.25, 0.5, 0.5, 0.5, 0.5)  # 0 is a single feature

_log = logging.getLogger(__name__)


class EstimatorReward:
    """Fits a fresh copy of an estimator for each subset.

    A subset on which it fails scores well below the empty subset and the rest of its batch.

    Args:
        estimator: an estimator, or a built-in reward's name for the model behind it.
        scoring: a scorer or its name. By default, `class_agreement` for classes and R² for
            numbers, unless the estimator's author wrote a `score` method of their own.
        n_jobs: joblib's workers, among which a batch of slow evaluations is shared.
    """

    max_rows: int | None = 10_000

    def __init__(
        self, problem: Problem, estimator: Any, scoring: Any = None, n_jobs: int | None = None
    ) -> None:
        if scoring is None and _has_own_score(estimator):
            scoring = _own_score
        self.judge = Judge(problem, estimator, scoring)
        self.name = self.judge.name
        self.affordable = int(np.clip(0.45 * forward_selection_fits(problem), 150, 2_500))
        self.n_jobs = n_jobs
        self._seconds = (0.0, 0.0)  # of the last two evaluations here; a first one is often slow
        self._has_worked = self._has_failed = False

    def __call__(self, masks: Mask, draw: Draw) -> Floats:
        outcomes = self._outcomes(masks, draw)
        scores = np.array([np.nan if isinstance(o, Exception) else o for o in outcomes])
        failed = np.isnan(scores)
        self._has_worked |= bool(masks[~failed].any())
        if failed.any():
            error = next(o for o in outcomes if isinstance(o, Exception))
            scores[failed] = self._failure_score(error, scores[~failed], draw)
        return scores

    def _outcomes(self, masks: Mask, draw: Draw) -> list[float | Exception]:
        outcomes: list[float | Exception] = []
        for done, mask in enumerate(masks):
            is_slow = min(self._seconds) >= SLOW_SECONDS
            if is_slow and len(masks) - done > 1 and effective_n_jobs(self.n_jobs) > 1:
                return outcomes + self._shared_outcomes(masks[done:], draw)
            began = time.perf_counter()
            outcomes.append(_evaluate(self.judge, mask, draw))
            if mask.any():
                self._seconds = (self._seconds[1], time.perf_counter() - began)
        return outcomes

    def _shared_outcomes(self, masks: Mask, draw: Draw) -> list[float | Exception]:
        judge = self.judge
        if hasattr(get_active_backend()[0], "client"):  # a cluster's workers keep the problem
            shared = (judge.problem, judge.model, judge.scorer)
            tasks = (delayed(_evaluate_afar)(*shared, mask, draw) for mask in masks)
        else:  # a local worker gets just its subset's cells
            tasks = (delayed(_attempt_afar)(judge.trial(mask, *draw)) for mask in masks)
        with quietly():  # workers that are threads would leave their warning filters behind
            return list(Parallel(self.n_jobs, batch_size=1)(tasks))

    def _failure_score(self, error: Exception, others: Floats, draw: Draw) -> float:
        """What a failed subset scores. Raises if the fault does not lie with the subset."""
        problem = self.judge.problem
        no_features = _evaluate(self.judge, np.zeros(problem.n_features, bool), draw)
        if isinstance(no_features, Exception):
            require_every_class(self.judge, draw)
            no_features = 0.0
        if not (self._has_worked or self._works_on_any(draw)):
            raise error
        if not self._has_failed:
            _log.warning("%s fails on some subsets, which count as the worst: %r", self.name, error)
        self._has_worked = self._has_failed = True
        worst = float(others.min(initial=no_features))
        is_loss = self.judge.metric.startswith("neg_")  # in the target's units, however small
        return worst - max(abs(worst), 0.0 if is_loss else 0.5)

    def _works_on_any(self, draw: Draw) -> bool:
        problem, rng = self.judge.problem, np.random.default_rng(0)
        probes = (
            problem.keep | (rng.permutation(problem.n_features) <= share * problem.n_features)
            for share in _PROBE_SHARES
        )
        return any(isinstance(_evaluate(self.judge, probe, draw), float) for probe in probes)


def forward_selection_fits(problem: Problem) -> int:
    """The fits of 5-fold forward selection to the size asked for, or else to half the features."""
    size = np.clip(problem.n_features // 2, problem.min_features, problem.max_features)
    return int(5 * (problem.n_features - np.arange(size)).sum())


def require_every_class(judge: Judge, draw: Draw) -> None:
    """Explain a score that cannot be computed, if a class is missing from one side of the split."""
    problem = judge.problem
    for side, rows in (("test", draw.test), ("training", draw.train)):
        for absent in np.setdiff1d(np.arange(problem.n_classes), problem.y[rows]).tolist():
            raise ValueError(
                f"{judge.metric} cannot be computed, because a split has no {side} row of class "
                f"{problem.classes.tolist()[absent]!r}, which has {(problem.y == absent).sum()} "
                "row(s) to split. Use fewer folds or another scorer, or merge or drop that class."
            )


def _evaluate(judge: Judge, mask: Mask, draw: Draw) -> float | Exception:
    return _attempt(judge.trial(mask, *draw))


def _evaluate_afar(
    problem: Problem, model: Any, scorer: Any, mask: Mask, draw: Draw
) -> float | Exception:
    return _attempt_afar(Judge(problem, model, scorer).trial(mask, *draw))


def _attempt_afar(trial: Trial) -> float | Exception:
    """Not every error survives the way back from a worker, so only its text is sent."""
    outcome = _attempt(trial)
    return RuntimeError(repr(outcome)) if isinstance(outcome, Exception) else outcome


def _attempt(trial: Trial) -> float | Exception:
    """The trial's score, or what went wrong."""
    try:
        trial.fit()
        if trial.scorer is None and len(trial.classes):
            score = class_agreement(trial.test.y, trial.beliefs(), trial.test.weights)
        else:
            score = trial.score()
    except Exception as error:
        return error
    return score if np.isfinite(score) else ValueError(f"The estimator's score is {score}.")


def _has_own_score(estimator: Any) -> bool:
    """Whether `score` is more than scikit-learn's accuracy or R², or the only way to judge it."""
    while isinstance(estimator, Pipeline):
        estimator = estimator[-1]
    if not hasattr(estimator, "score"):
        return False
    return not (hasattr(estimator, "predict") and estimator.score.__module__.startswith("sklearn."))


def _own_score(model: Any, X: Any, y: Any) -> float:
    return float(model.score(X, y))
