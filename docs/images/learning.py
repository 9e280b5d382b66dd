"""Draw learning.png, the picture of paired agents finding planted features.

python docs/images/learning.py
"""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from feature_agents.paired.learner import PairedLearner
from feature_env import Game, planted
from feature_env.picture import COLOURS

EPISODES, N_FEATURES, N_PLANTED = 600, 40, 5


def learn(table):
    """Each episode's selection probabilities, [episode, feature], and its R_m."""
    game = Game(table.problem(cost=0.02), "linear", fresh_splits=True)
    agents = PairedLearner(np.zeros(N_FEATURES), np.random.default_rng(0), rate=0.15)
    chances, R_m = [], []
    for _ in range(EPISODES):
        chances.append(agents.probabilities())
        masks = agents.act()
        scores = game.evaluate(masks)
        agents.learn(masks, scores)
        R_m.append(scores[0])
    return np.array(chances), pd.Series(R_m)


def draw(relevant, chances, R_m):
    figure = Figure((9, 4.2), dpi=100, layout="constrained")
    agents, score = figure.subplots(2, sharex=True, height_ratios=[3, 1])
    image = agents.imshow(chances.T, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    image.set_interpolation("nearest")
    agents.set_yticks(
        np.flatnonzero(relevant), ["▶"] * N_PLANTED, fontsize=7, color=COLOURS["guide"]
    )
    agents.tick_params(length=0)
    agents.set_ylabel("agents (arrows: planted columns)")
    agents.set_title(f"{N_FEATURES} agents learn which {N_PLANTED} columns predict the label")
    figure.colorbar(image, ax=agents, label="probability of selecting", pad=0.01)
    score.plot(R_m.rolling(10, min_periods=1).mean(), color=COLOURS["main"])
    score.set(xlabel="episode", ylabel="search score")
    score.spines[["top", "right"]].set_visible(False)
    return figure


if __name__ == "__main__":
    table = planted.needles(500, N_FEATURES, N_PLANTED)
    draw(table.relevant, *learn(table)).savefig(Path(__file__).with_suffix(".png"))
