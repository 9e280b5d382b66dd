"""Show a step: the main row, the guide row, where they disagree, and the rewards."""

import math
import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from .arrays import Mask

RENDER_MODES = ("ansi", "rgb_array", "human")
FRAMES_PER_SECOND = 4
MAX_NUMBERED = 20  # features; more than these get one character each, or share one
TEXT_COLUMNS = 60


class Scene(NamedTuple):
    """One step: the main subset and any guide, bool [1 or 2, N], and their scores.

    `number` counts the game's steps from 1. It is 0 before anything is played.
    """

    masks: Mask
    scores: list[float]
    number: int

    @property
    def disagree(self) -> Mask:
        differ: Mask = self.masks[0] != self.masks[-1]
        return differ

    def title(self) -> str:
        return f"step {self.number}" if self.number else "before the first step"

    def rows(self) -> list[tuple[str, Mask, str]]:
        """Each row's name, its mask, and its reward in words."""
        R_m, R_g = self.scores[0], self.scores[-1]
        rows = [
            ("main", self.masks[0], f"R_m = {R_m:.3f}"),
            ("guide", self.masks[-1], f"R_g = {R_g:.3f}"),
            ("disagree", self.disagree, f"R_t = {R_m - R_g:+.3f}"),
        ]
        return rows if len(self.masks) == 2 else rows[:1]


class Viewer:
    """Renders scenes in one mode. "human" opens a window, or prints where there is no screen."""

    def __init__(self, names: Sequence[str], mode: str | None) -> None:
        if mode is not None and mode not in RENDER_MODES:
            raise ValueError(f"Unknown render_mode {mode!r}. Choose {', '.join(RENDER_MODES)}.")
        self._names, self._mode = names, mode
        self._window: Any = None

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_window": None}

    def show(self, scene: Scene) -> Any:
        if self._mode is None:
            warnings.warn("render() shows nothing without a render_mode.", stacklevel=3)
            return None
        if self._mode == "ansi":
            return as_text(scene, self._names)
        from . import picture  # Matplotlib is slow to import

        if self._mode == "rgb_array":
            return picture.as_pixels(scene, self._names)
        self._window = self._window or picture.Window()
        if self._window.is_on_screen:
            self._window.show(scene, self._names, seconds=1 / FRAMES_PER_SECOND)
        else:
            print(as_text(scene, self._names))
        return None

    def close(self) -> None:
        if self._window:
            self._window.close()
        self._window = None


def as_text(scene: Scene, names: Sequence[str]) -> str:
    """A few lines of plain text, under 100 characters wide for any number of features."""
    n_features = len(names)
    per_cell = math.ceil(n_features / TEXT_COLUMNS)
    width, every = (3, 1) if n_features <= MAX_NUMBERED else (1, 10)
    starts = range(0, n_features, per_cell)
    ruler = "".join(f"{start:<{width * every}}" for start in starts[::every])
    lines = [scene.title(), f"{'feature':<9}{ruler}".rstrip()]
    for name, mask, reward in scene.rows():
        cells = "".join(f"{_cell(mask[start : start + per_cell]):<{width}}" for start in starts)
        lines.append(f"{name:<9}{cells} {mask.sum():>{len(str(n_features)) + 1}}  {reward}")
    if per_cell > 1:
        lines.append(f"Each mark is {per_cell} features: . none, 1 to 9 tenths of them, # all.")
    chosen = ", ".join(label(names[feature]) for feature in np.flatnonzero(scene.masks[0])[:40])
    lines.append(f"main has {label(chosen or 'no features', 85)}")
    return "\n".join(lines) + "\n"


def label(name: str, length: int = 24) -> str:
    """A name cut to `length`, with control characters spelled out."""
    name = name if name.isprintable() else repr(name)[1:-1]
    return name if len(name) <= length else name[: length - 3] + "..."


def _cell(flags: Mask) -> str:
    if flags.all():
        return "#"
    return str(min(9, max(1, round(10 * flags.mean())))) if flags.any() else "."
