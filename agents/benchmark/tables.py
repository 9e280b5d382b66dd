"""Results as text, for the terminal and for Markdown."""

import re
import textwrap
from typing import TYPE_CHECKING

import pandas as pd

from feature_env.phrases import counted

from ..text import visible

if TYPE_CHECKING:
    from .results import Results

_FORMATS = {
    "size": ".1f",
    "recovery": ".2f",
    "stability": ".2f",
    "evaluations": ",.0f",
    "seconds": ".2f",
    "cpu_seconds": ".2f",
}
_MOST_REASONS = 10


def sections(results: "Results") -> dict[str, pd.DataFrame]:
    """The tables that people read, by title."""
    board = results.leaderboard
    policies = board["policy"].tolist()
    ranks = [str(rank) for rank in range(1, len(policies) + 1)]
    intervals = [
        "" if pd.isna(low) else f"{low:.3f} to {high:.3f}"
        for low, high in zip(board["low"], board["high"], strict=True)
    ]
    top = {"#": ranks, "policy": policies, "IQM": board["iqm"], "95% interval": intervals}
    found = {"Leaderboard": pd.DataFrame(top).join([board["mean"], _measures(board)])}

    scores = results.by_task.pivot(index="policy", columns="task", values="score")
    scores = scores.loc[policies, [task["name"] for task in results.tasks]]
    found["Held-out score on each task"] = scores.rename_axis(columns=None).reset_index()
    if len(policies) > 1:
        chances = results.beats.pivot(index="policy", columns="other", values="probability")
        chances = chances.loc[policies, policies].set_axis(ranks, axis=1)
        chances = chances.map("{:.2f}".format, na_action="ignore").reset_index()
        chances.insert(0, "#", ranks)
        found["Probability that the row beats the column"] = chances
    if board["failed"].any():
        found["Failed runs"] = _failures(results)
    return found


def terminal_report(results: "Results", width: int | None = None) -> str:
    """The tables as plain text. One that is wider than `width` goes on below itself."""
    parts = [textwrap.fill(_headline(results), width or 100)]
    for title, frame in sections(results).items():
        cells = frame.map(_cell).rename(columns=_cell)
        if "reason" in cells:
            lines = [f"{policy}, {runs} run(s): {why}" for policy, why, runs in cells.to_numpy()]
        else:
            labels = cells[[name for name in ("#", "policy") if name in cells]]
            cells = cells.drop(columns=labels.columns).set_axis(map(" ".join, labels.to_numpy()))
            lines = cells.to_string(line_width=width).splitlines()
        parts.append("\n".join([title, *map(str.rstrip, lines)]))
    return "\n\n".join(parts)


def markdown_report(results: "Results") -> str:
    """The terminal's tables, and then every measure for each task and policy."""
    details = results.by_task[["task", "policy", "score", "normalised"]]
    tables = sections(results) | {"Each task in detail": details.join(_measures(results.by_task))}
    return f"# Benchmark\n\n{_headline(results)}\n\n{markdown_sections(tables)}"


def markdown_sections(tables: dict[str, pd.DataFrame], level: int = 2) -> str:
    return "\n".join(
        f"{'#' * level} {title}\n\n{markdown(frame)}" for title, frame in tables.items()
    )


def markdown(frame: pd.DataFrame) -> str:
    """A frame's columns as a Markdown table. Floats get three decimals, and gaps stay empty."""
    rows = [frame.columns, ["---"] * frame.shape[1], *frame.itertuples(index=False)]
    return "".join(f"| {' | '.join(map(_markdown_cell, row))} |\n" for row in rows)


def _headline(results: "Results") -> str:
    seeds = counted(results.frame["seed"].nunique(), "seed")
    return (
        f"Suite {results.suite}: {counted(len(results.tasks), 'task')}, {seeds}. IQM is the "
        "interquartile mean of the held-out scores, where 0 is no features and 1 is the planted "
        "answer (on real data, a perfect score)."
    )


def _measures(table: pd.DataFrame) -> pd.DataFrame:
    columns = {
        name.replace("cpu_seconds", "CPU s"): table[name].map(
            f"{{:{spec}}}".format, na_action="ignore"
        )
        for name, spec in _FORMATS.items()
    }
    return pd.DataFrame(columns).dropna(axis=1, how="all").assign(failed=table["failed"])


def _failures(results: "Results") -> pd.DataFrame:
    """The commonest reasons of each policy. The records hold them all."""
    failed = results.frame.assign(reason=results.frame["error"].str.slice(0, 300))
    counts = failed.groupby("policy", sort=False)["reason"].value_counts()
    return counts.groupby("policy").head(_MOST_REASONS).rename("runs").reset_index()


def _cell(value: object) -> str:
    if pd.isna(value):
        return ""
    return f"{value:.3f}" if isinstance(value, float) else visible(str(value))


def _markdown_cell(value: object) -> str:
    return re.sub(r"[\\`*<>|\[\]&]|\b_|_\b", r"\\\g<0>", _cell(value))
