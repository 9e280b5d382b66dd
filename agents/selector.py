"""The scikit-learn face of marfs."""

import warnings
from contextlib import nullcontext
from pathlib import Path
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn import config_context, get_config
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing, check_array, get_tags
from sklearn.utils.validation import check_is_fitted, validate_data

from feature_env import Problem
from feature_env.arrays import Mask
from feature_env.validation import checked_table

from .estimating import Estimate, beats_no_features, estimate
from .policy import Budget
from .searching import Settings, search, tidied
from .selector_arguments import chosen_reward, implied_task, run_seed, size_limits
from .showing import search_progress


class NoSignalWarning(UserWarning):
    """The selected features do no better than no features."""


class FeatureSelector(SelectorMixin, BaseEstimator):  # type: ignore[misc]
    """Selects features by multi-agent reinforcement learning.

    Args:
        estimator: the scikit-learn model to select for. Without one, `reward` scores subsets.
        policy: a built-in name, or a class that follows `Policy`. "paper" is the published method.
        reward: "auto", "linear", "knn", "trees" or "mlp".
        n_features_to_select: "auto", a count, or a fraction of the features.
        max_features: an upper limit, as a count or a fraction.
        scoring: a scikit-learn scorer or its name.
        cv: a number of folds, a splitter or a list of splits, which the episodes take in turn.
            By default the rows are split at random, keeping class shares and row groups.
        episodes, time_budget: stop after this many episodes, or seconds, at the latest.
        keep: columns that must stay, by name or position. They count toward the size.
        feature_groups: lists of columns that go together. A group counts as one feature.
        checkpoint: a folder in which the search is saved, and from which it resumes.
        n_jobs: the cores to use. The result does not depend on it.
        random_state: a seed, for a repeatable result.
        verbose: above 0, show progress on standard error.

    Attributes:
        support_: bool [column], the selection.
        ranking_: int [column], 1 for the best feature, 2 for the next. The selected come first.
        probabilities_: float [column], how strongly the policy favours each.
        history_: a DataFrame with one row for each episode. Its scores are search scores, which
            flatter; `estimate` gives an honest one.
        reward_: the name of the reward that was used.
        beats_none_: False if the selection does no better than no features. `fit` then warns.
        run_: the whole `Run`.
    """

    # Row groups that reach a pipeline should never be ignored here: that would leak.
    __metadata_request__fit = {"groups": True}  # noqa: RUF012

    def __init__(
        self,
        estimator: Any = None,
        *,
        policy: Any = "paired",
        reward: Any = "auto",
        n_features_to_select: str | float = "auto",
        max_features: float | None = None,
        scoring: Any = None,
        cv: Any = None,
        episodes: int | None = None,
        time_budget: float | None = None,
        keep: Any = None,
        feature_groups: Any = None,
        checkpoint: str | Path | None = None,
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: int = 0,
    ) -> None:
        self.estimator = estimator
        self.policy = policy
        self.reward = reward
        self.n_features_to_select = n_features_to_select
        self.max_features = max_features
        self.scoring = scoring
        self.cv = cv
        self.episodes = episodes
        self.time_budget = time_budget
        self.keep = keep
        self.feature_groups = feature_groups
        self.checkpoint = checkpoint
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def fit(self, X: Any, y: Any, groups: Any = None, sample_weight: Any = None) -> Self:
        """Search for the best subset of `X`'s columns. No row group is ever split."""
        problem, settings = tidied(*self.prepare(X, y, groups, sample_weight))
        with search_progress() if self.verbose else nullcontext() as shown:
            run = search(problem, settings, watch=shown.watch if shown else None)
        beats_none = beats_no_features(problem, settings, run)
        validate_data(self, X, skip_check_array=True)
        self.run_, self.reward_, self.history_ = run, run.reward, run.history.to_frame()
        self.support_ = problem.columns(run.subset)
        self.ranking_ = 1 + np.argsort(run.order)[problem.feature_of_column]
        self.probabilities_ = run.probabilities[problem.feature_of_column]
        self.beats_none_ = beats_none
        if not beats_none:
            warnings.warn(
                f"The {self.support_.sum()} selected column(s) do no better than no features, as "
                "far as these rows can show. The selection may be chance.",
                NoSignalWarning,
                stacklevel=2,
            )
        return self

    def estimate(self, X: Any, y: Any, groups: Any = None, sample_weight: Any = None) -> Estimate:
        """Select as `fit` does, and score that on unseen rows. The selector stays as it is."""
        problem, settings = self.prepare(X, y, groups, sample_weight)
        if not self.verbose:
            return estimate(problem, settings)
        with search_progress() as shown:
            return estimate(problem, settings, watch=shown.watch, on_search=shown.on_search)

    def transform(self, X: Any) -> Any:
        """The selected columns. A DataFrame with more than numbers in it stays a DataFrame."""
        check_is_fitted(self)
        if not hasattr(X, "columns") or _is_all_numbers(X):
            with config_context(assume_finite=True):
                return super().transform(X)
        validate_data(self, X, skip_check_array=True, reset=False)
        selected = _safe_indexing(X, self.get_support(indices=True), axis=1)
        # scikit-learn's own conversion from Polars to pandas would lose the dtypes.
        own_output = getattr(self, "_sklearn_output_config", {}).get("transform")
        wants_pandas = (own_output or get_config()["transform_output"]) == "pandas"
        return selected.to_pandas() if wants_pandas and hasattr(X, "to_pandas") else selected

    def prepare(
        self, X: Any, y: Any, groups: Any = None, sample_weight: Any = None
    ) -> tuple[Problem, Settings]:
        """The problem and the settings that `fit` would search, as a report needs them."""
        if not (hasattr(X, "columns") or sparse.issparse(X)):  # for scikit-learn's own messages
            check_array(X, dtype=None, ensure_all_finite=False, estimator=self)
        validate_data(BaseEstimator(), X, skip_check_array=True)  # refuses bad names early
        reward = chosen_reward(self.estimator, self.reward)
        rules = {
            "X": checked_table(X),
            "y": y,
            "task": implied_task(reward, self.scoring),
            "groups": groups,
            "weights": sample_weight,
            "feature_groups": self.feature_groups,
            "keep": self.keep,
        }
        smallest, largest = size_limits(
            Problem(**rules), self.n_features_to_select, self.max_features
        )
        return Problem(**rules, min_features=smallest, max_features=largest), Settings(
            policy=self.policy,
            reward=reward,
            scoring=self.scoring,
            cv=self.cv,
            budget=Budget(episodes=self.episodes, seconds=self.time_budget),
            seed=run_seed(self.random_state, self.checkpoint is not None),
            n_jobs=self.n_jobs,
            checkpoint=self.checkpoint,
        )

    def _get_support_mask(self) -> Mask:
        check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.input_tags.string = True
        if isinstance(self.estimator, BaseEstimator):
            takes = get_tags(self.estimator).input_tags
            tags.input_tags.sparse = takes.sparse
            # A pipeline's tags overlook its imputer. Either way, gaps are passed on unchecked.
            tags.input_tags.allow_nan = takes.allow_nan or isinstance(self.estimator, Pipeline)
            tags.no_validation = not tags.input_tags.allow_nan
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def _is_all_numbers(frame: Any) -> bool:
    header = frame[:0].to_pandas() if hasattr(frame, "to_pandas") else frame
    return all(dtype.kind in "biuf" for dtype in header.dtypes)
