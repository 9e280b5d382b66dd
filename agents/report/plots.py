"""The report's plots. Each draws a `Result` on `ax`, or on a new pyplot figure, and returns it."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, MaxNLocator

from ..text import visible
from . import words
from .result import Curves, HeldOut, Result

# Told apart under the common kinds of colour blindness. report.css uses the same ones.
MAIN, GUIDE, MUTED, INK = "#0b62a8", "#b4540a", "#a9b3be", "#1c2530"
_LONGEST_NAME = 22


def plot_scores(result: Result, ax: Axes | None = None) -> Axes:
    """The held-out score with its interval, beside the scores of all columns and of none."""
    held_out = _held_out(result)
    ax = _prepared(ax, f"{words.metric_name(result)} on unseen rows", "", grid="x")
    labels, scores = zip(*words.comparison(result), strict=True)
    ax.plot([held_out.low, held_out.high], [0, 0], color=MAIN, alpha=0.3, linewidth=9)
    rows = range(len(scores))
    ax.scatter(scores, rows, s=55, color=[INK if row else MAIN for row in rows], zorder=3)
    ax.set_yticks(rows, labels)
    ax.set_ylim(len(rows) - 0.4, -0.6)
    ax.margins(x=0.1)
    ax.locator_params("x", nbins=5)
    return ax


def plot_features(result: Result, ax: Axes | None = None, *, top: int = 15) -> Axes:
    """The selection probability and stability of the `top` features."""
    features = result.features[:top]
    ax = _prepared(ax, "selection probability", "", grid="x")
    for selected, colour, label in ((True, MAIN, "chosen"), (False, MUTED, "left out")):
        bars = {row: f.probability for row, f in enumerate(features) if f.selected == selected}
        if bars:
            ax.barh(list(bars), list(bars.values()), 0.65, color=colour, label=label)
    stability = [f.stability for f in features if f.stability is not None]
    if stability:
        ax.plot(stability, range(len(features)), "D", color=INK, mfc="white", label="stability")
    names = [_shortened(visible(feature.name)) for feature in features]
    ax.set_yticks(range(len(features)), names, parse_math=False, usetex=False)
    ax.set(xlim=(-0.03, 1.04), ylim=(len(features) - 0.4, -0.6))
    ax.set_xticks([0, 0.5, 1], ["0%", "50%", "100%"])
    return _with_legend(ax)


def plot_score_by_size(result: Result, ax: Axes | None = None) -> Axes:
    """The held-out score of the best 1, 2, ... features."""
    held_out = _held_out(result)
    ax = _prepared(ax, "features used, best first", words.metric_name(result))
    ax.plot(held_out.sizes, np.array(held_out.scores_by_size, float), ".-", color=INK)
    size = len(result.chosen())
    ax.vlines(size, held_out.low, held_out.high, color=MAIN, alpha=0.3, linewidth=7)
    ax.plot(size, held_out.score, "o", color=MAIN, label="chosen")
    if held_out.all_features is not None:
        ax.axhline(held_out.all_features, color=INK, linestyle="--", linewidth=1, label="all")
    ax.axhline(held_out.no_features, color=INK, linestyle=":", linewidth=1, label="none")
    if len(result.features) > 20:
        ax.set_xscale("log")
        ax.minorticks_off()
        steps = (1, 2, 5) if len(result.features) < 500 else (1,)
        ax.xaxis.set_major_locator(LogLocator(subs=steps))
        ax.xaxis.set_major_formatter("{x:,.0f}")
    return _with_legend(ax)


def plot_learning(result: Result, ax: Axes | None = None) -> Axes:
    """The search scores of main (R_m) and guide (R_g) over the episodes."""
    curves = _curves(result)
    ax = _prepared(ax, "episode", "search score")
    _draw_curve(ax, curves, curves.R_m, color=MAIN, label="main")
    if result.replay.guided:
        _draw_curve(ax, curves, curves.R_g, color=GUIDE, label="guide", linestyle="--", zorder=1)
    return _with_legend(ax)


def plot_subset_size(result: Result, ax: Axes | None = None) -> Axes:
    """The size of the main subset over the episodes."""
    curves = _curves(result)
    ax = _prepared(ax, "episode", "features tried")
    _draw_curve(ax, curves, curves.size, color=MAIN)
    ax.set_ylim(0, 1.15 * max(1, *curves.size))
    ax.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    return ax


def _held_out(result: Result) -> HeldOut:
    if result.held_out is None:
        raise ValueError("This result has not been scored on unseen rows: pass an estimate.")
    return result.held_out


def _curves(result: Result) -> Curves:
    if not result.search.episodes:
        raise ValueError(f"Policy {result.search.policy!r} played no episodes to plot.")
    return result.curves


def _prepared(ax: Axes | None, x_label: str, y_label: str, grid: Any = "y") -> Axes:
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.subplots(layout="constrained")[1]
    ax.set(xlabel=x_label, ylabel=y_label, axisbelow=True)
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(axis=grid, color="#e3e7ec")
    ax.xaxis.set_major_locator(MaxNLocator(5, integer=grid == "y", min_n_ticks=1 + (grid == "x")))
    return ax


def _draw_curve(ax: Axes, curves: Curves, values: Any, **style: Any) -> None:
    marker = "." if len(curves.episode) < 30 else ""
    ax.plot(curves.episode, np.array(values, float), marker=marker, linewidth=1.4, **style)


def _with_legend(ax: Axes) -> Axes:
    spacing = {"borderaxespad": 0, "columnspacing": 1, "handletextpad": 0.4, "handlelength": 1.4}
    ax.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=3, frameon=False, **spacing)
    return ax


def _shortened(name: str) -> str:
    """Long names often differ only at their ends, so the middle goes."""
    half = _LONGEST_NAME // 2
    return name if len(name) <= _LONGEST_NAME else f"{name[:half]}…{name[1 - half :]}"
