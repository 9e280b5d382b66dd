"""The paper's figures 5 and 6: learning with the guide and without."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from feature_env.phrases import counted

from .published import DATA
from .tables import runs_of
from .trial import BLOCK

_LINES = {"paper": ("with the guide", "tab:orange"), "no-guide": ("without", "tab:blue")}
_LABELS = {"sizes": "features selected", "R_m": "accuracy of the main subset"}


def plot_learning(runs: pd.DataFrame, measure: str) -> Figure:
    """The mean of "sizes" (figure 5) or "R_m" (figure 6) for each 100 episodes.

    A line is the mean over the seeds, and its band reaches from their lowest to their highest.
    """
    names = [data for data in DATA if data in set(runs["data"])]
    n_rows, n_columns = 1 + (len(names) > 3), min(3, len(names))
    figure = Figure((3.4 * n_columns + 0.8, 2.4 * n_rows + 0.8), layout="constrained")
    figure.supxlabel("episode")
    figure.supylabel(_LABELS[measure])
    keys = {}
    for position, data in enumerate(names, start=1):
        ax = figure.add_subplot(n_rows, n_columns, position)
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
