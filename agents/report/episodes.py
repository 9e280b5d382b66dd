"""Boil a run's history down to curves and a replay whose size is the same for any table."""

import math
from typing import Any, Literal

import numpy as np

from feature_env.arrays import Array, Indices

from ..history import History, Snapshot
from ..paired import PairedPolicy
from ..updates import disagreement_update, everyone_update
from .result import Curves, Frame, Replay

MAX_POINTS = 50
MAX_TILES = 48


def finite(number: Any) -> float | None:
    """JSON has no NaN and no infinity."""
    return float(number) if math.isfinite(number) else None


def make_curves(history: History) -> Curves:
    table = history.to_frame().replace([np.inf, -np.inf], np.nan)
    stretch = max(1, math.ceil(len(table) / MAX_POINTS))
    means = table.groupby(table.index // stretch).mean()
    return Curves(
        episode=[min(len(table), stretch * (point + 1)) for point in range(len(means))],
        R_m=[finite(score) for score in means["R_m"]],
        R_g=[finite(score) for score in means["R_g"]],
        size=means["size"].tolist(),
    )


def make_replay(history: History, order: Indices, policy_class: Any) -> Replay:
    """The history's snapshots, with the choices on the first features of `order`."""
    rule = _learning_rule(policy_class)
    frames = [_frame(snapshot, order[:MAX_TILES], rule) for snapshot in history.snapshots]
    return Replay(history.guided, rule, frames)


def _learning_rule(policy_class: Any) -> Literal["disagreement", "everyone"] | None:
    update = getattr(policy_class, "update", None)
    if update is disagreement_update or policy_class is PairedPolicy:
        return "disagreement"
    return "everyone" if update is everyone_update else None


def _frame(snapshot: Snapshot, shown: Indices, rule: str | None) -> Frame:
    guided = len(snapshot.masks) == 2
    main, guide = snapshot.masks[0], snapshot.masks[-1]
    R_m, R_g = snapshot.scores[0].item(), snapshot.scores[1].item() if guided else 0.0
    if rule == "disagreement" and not guided:  # an episode that only compares candidates
        rule = None
    learns = main != guide if rule == "disagreement" else np.full(len(main), rule is not None)
    # Equation 5 raises the value of an agent's own action if R_t > 0, and lowers it if R_t < 0.
    lessons = learns * np.where(main, 1, -1) * ((R_m > R_g) - (R_m < R_g))
    return Frame(
        episode=snapshot.episode + 1,
        R_m=finite(R_m),
        R_g=finite(R_g) if guided else None,
        main_size=int(main.sum()),
        guide_size=int(guide.sum()) if guided else None,
        disagreements=int((main != guide).sum()) if guided else None,
        learners=int(np.count_nonzero(lessons)) if rule else None,
        main=_spelt(main[shown], "01"),
        guide=_spelt(guide[shown], "01") if guided else "",
        lessons=_spelt(lessons[shown] + 1, "-.+"),
    )


def _spelt(codes: Array, letters: str) -> str:
    return "".join(letters[code] for code in codes.tolist())
