"""A benchmark's plots: one panel for each task, one colour and marker for each policy."""

from collections.abc import Callable
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from ..text import visible
from .jobs import Record
from .results import Results

_COLUMNS = 3


def plot_by_evaluations(results: Results) -> Figure:
    """The held-out score of each policy's answer as it spends its budget: means over the seeds."""

    def draw(ax: Axes, runs: list[Record], style: dict[str, Any]) -> None:
        ax.plot(*np.mean([run["curve"] for run in runs], axis=0).T, linewidth=1.2, **style)

    return _panels(results, "evaluations", draw)


def plot_by_size(results: Results) -> Figure:
    """The held-out score of each run's answer, against its size."""

    def draw(ax: Axes, runs: list[Record], style: dict[str, Any]) -> None:
        sizes, scores = np.transpose([(run["size"], run["score"]) for run in runs])
        ax.plot(sizes, scores, linestyle="", alpha=0.8, **style)
        ax.update_datalim([(0, scores[0])])  # the axis starts at no features

    return _panels(results, "features chosen", draw)


def _panels(
    results: Results, x_label: str, draw: Callable[[Axes, list[Record], dict[str, Any]], None]
) -> Figure:
    looks = zip(cycle(map(colormaps["tab10"], range(10))), cycle("os^DvPX"))
    styles: dict[str, dict[str, Any]] = {
        policy: {"color": colour, "marker": marker, "markersize": 4}
        for policy, (colour, marker) in zip(results.leaderboard["policy"], looks, strict=False)
    }
    n_columns = min(_COLUMNS, len(results.tasks))
    n_rows = -(-len(results.tasks) // n_columns)
    height = max(2.8 * n_rows, 0.22 * len(styles) + 0.8)
    figure = Figure((3.6 * n_columns + 2, height), layout="constrained")
    for position, task in enumerate(results.tasks, start=1):
        ax = figure.add_subplot(n_rows, n_columns, position)
        ax.set_title(visible(task["name"]), parse_math=False)
        cost = ", less cost" if task["cost"] else ""
        ax.set(xlabel=x_label, ylabel=f"held-out {task['metric'].replace('_', ' ')}{cost}")
        ax.xaxis.set_major_locator(MaxNLocator(5, integer=True))
        ax.spines[["top", "right"]].set_visible(False)
        ax.axhline(task["no_features"], color="grey", linestyle=":", linewidth=1)
        if task["planted"]:
            ax.axhline(task["reference"], color="grey", linestyle="--", linewidth=1)
        ended = [r for r in results.runs if r["task"] == task["name"] and r["status"] == "ok"]
        for policy, style in reversed(styles.items()):  # the leader is drawn on top
            if runs := [run for run in ended if run["policy"] == policy]:
                draw(ax, runs, style)

    keys = [(visible(policy), Line2D([], [], **style)) for policy, style in styles.items()]
    keys.append(("no features", Line2D([], [], color="grey", linestyle=":")))
    if any(task["planted"] for task in results.tasks):
        keys.append(("planted answer", Line2D([], [], color="grey", linestyle="--")))
    labels, lines = zip(*keys, strict=True)
    for text in figure.legend(lines, labels, loc="outside right upper", frameon=False).get_texts():
        text.set_parse_math(False)
    return figure
