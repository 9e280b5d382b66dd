"""The paper's figures 5 and 6: learning with the guide and without."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ..text import counted
from .published import DATA
from .tables import runs_of
from .trial import BLOCK

_LINES = {"paper": ("with the guide", "tab:orange"), "no-guide": ("without", "tab:blue")}
_LABELS = {"sizes": "features selected", "R_m": "accuracy of the main subset"}


def plot_learning(runs: pd.DataFrame, measure: str) -> Figure:
    """The mean of "sizes" (figure 5) or "R_m" (figure 6) for each 100 episodes.

    A line is the mean over the seeds, and its band reaches from their lowest to their highest.
    """
    figure = Figure((11, 5.6), layout="constrained")
    figure.supxlabel("episode")
    figure.supylabel(_LABELS[measure])
    keys = {}
    for ax, data in zip(figure.subplots(2, 3).flat, DATA, strict=True):
        ax.set_visible(False)
        for method, (label, colour) in _LINES.items():
            if (found := runs_of(runs, data, method)).empty:
                continue
            curves = np.array(found[measure].tolist())
            ends = np.minimum(BLOCK * np.arange(1, curves.shape[1] + 1), found["episodes"].max())
            (keys[label],) = ax.plot(ends, curves.mean(axis=0), ".-", color=colour, markersize=2)
            ax.fill_between(ends, curves.min(0), curves.max(0), color=colour, alpha=0.15, lw=0)
            ax.set(visible=True, title=f"{data} ({counted(len(curves), 'seed')})")
            ax.spines[["top", "right"]].set_visible(False)
    if keys:
        figure.legend(keys.values(), keys, loc="outside upper center", ncols=2, frameon=False)
    return figure
