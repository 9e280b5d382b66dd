"""A result in plain words, for the terminal and the page alike."""

from feature_env.phrases import counted

from .result import Result

_METRICS = {
    "balanced_accuracy": (
        "balanced accuracy",
        "the share of each class's rows that is predicted right, averaged over the classes",
    ),
    "accuracy": ("accuracy", "the share of rows that is predicted right"),
    "r2": ("R²", "the share of the target's variation that is explained, where 1 is all of it"),
    "roc_auc": ("ROC AUC", "how well the rows are ranked, where 0.5 is chance and 1 is perfect"),
}
_MODELS = {
    "linear": "a linear model",
    "knn": "a nearest-neighbours model",
    "trees": "a boosted-trees model",
    "mlp": "a small neural network",
}
_ENDINGS = {
    "finished": "it had nothing more to try",
    "episodes": "it had played all its episodes",
    "evaluations": "it had used up its evaluations",
    "time": "its time was up",
    "target": "it had reached the target score",
    "interrupted": "it was interrupted",
}
_SHAKY = 0.5  # a feature that fewer folds chose could as well have been another


def number(score: float | None) -> str:
    """A score with three decimals, or with four digits if it is very large or small."""
    if score is None:
        return "none"
    return f"{score:.3f}" if score == 0 or 0.001 <= abs(score) < 10_000 else f"{score:.4g}"


def percent(share: float | None) -> str:
    return "" if share is None else f"{share:.0%}"


def metric_name(result: Result) -> str:
    return _METRICS.get(result.metric or "", (result.metric or "score",))[0]


def metric_meaning(result: Result) -> str:
    return _METRICS.get(result.metric or "", ("", "computed by the scorer that was asked for"))[1]


def headline(result: Result) -> str:
    chosen = f"{len(result.selected):,} of {counted(result.data.columns, 'column')}"
    if result.status == "unfinished":
        return f"Unfinished: {chosen} chosen so far"
    if result.held_out and not result.held_out.beats_none:
        return f"{chosen} chosen, but no better than none"
    return f"{chosen} chosen"


def verdict(result: Result) -> str:
    """How the chosen columns compare with none and with all."""
    held_out = result.held_out
    if result.status == "unfinished":
        return (
            "The run was interrupted. This is its best answer so far, "
            "and it has not been scored on unseen rows."
        )
    if held_out is None:
        return "This answer has not been scored on unseen rows."
    if not held_out.beats_none:
        return (
            "On unseen rows the chosen columns do no better than no columns at all, "
            "as far as this data can tell. Do not rely on this choice."
        )
    start = "On unseen rows the chosen columns do better than no columns"
    if len(result.selected) == result.data.columns:
        return f"{start}. No column was left out."
    if held_out.all_features is None:
        return f"{start}. The model failed on all the columns together."
    if held_out.all_features > held_out.high:
        return f"{start}, but worse than all the columns together."
    if held_out.all_features < held_out.low:
        return f"{start}, and better than all the columns together."
    return f"{start}. The difference from using all the columns is within the uncertainty."


def comparison(result: Result) -> list[tuple[str, float]]:
    """The three held-out scores, with their labels."""
    held_out = result.held_out
    if held_out is None:
        return []
    scores = [
        ("Chosen columns", held_out.score),
        ("All columns", held_out.all_features),
        ("No columns", held_out.no_features),
    ]
    return [(label, score) for label, score in scores if score is not None]


def steadiness(result: Result) -> str:
    """Whether other samples of the rows led to the same choice."""
    shares = [f.stability for f in result.chosen() if f.stability is not None]
    if not shares:
        return ""
    steady = sum(share >= _SHAKY for share in shares)
    said = (
        f"When the search was repeated on parts of the rows, {steady:,} of the {len(shares):,} "
        "chosen came back at least half of the time."
    )
    return said if steady == len(shares) else f"{said} Other columns could replace the rest."


def about_data(result: Result) -> list[str]:
    """The task, and what was done to the table."""
    data = result.data
    target = "the target" if data.target is None else f"'{data.target}'"
    kind = f"{data.task}, {data.classes:,} classes" if data.classes else data.task
    size = f"{counted(data.columns, 'column')} and {counted(data.rows, 'row')}"
    return [f"Task: predict {target} ({kind}) from {size}.", *data.notes]


def about_search(result: Result) -> list[str]:
    """The policy, the reward, and how the result was scored."""
    search, held_out = result.search, result.held_out
    model = _MODELS.get(search.reward, search.reward)
    said = [
        f"Search: policy '{search.policy}', seed {search.seed}. It scored "
        f"{counted(search.evaluations, 'subset')} in {counted(search.episodes, 'episode')}, "
        f"and stopped because {_ENDINGS.get(search.stopped, search.stopped)}.",
        f"Reward: '{search.reward}'. The search rated each subset by how well {model} "
        "predicts from it.",
    ]
    if held_out:
        said.append(f"Score: {metric_name(result)}, {metric_meaning(result)}. Higher is better.")
        judge = _MODELS.get(held_out.model, held_out.model)
        said.append(
            f"Unseen rows: {held_out.method}. Some rows were kept from the search, and {judge} "
            "predicted them from the chosen columns."
            if held_out.folds == 1
            else f"Unseen rows: {held_out.method}. The search was repeated without each fold's "
            f"rows, and {judge} predicted them from what that search chose. The columns shown "
            "come from a search on all rows."
        )
    return said
