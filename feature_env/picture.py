"""A scene as a picture: one square for each feature, in lines that wrap on wide tables."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure

from .arrays import Array, Mask
from .render import Scene, label

COLOURS = {"main": "#0072b2", "guide": "#e69f00", "disagree": "#333333"}
UNSELECTED = "#e9e9e9"
MAX_NAMED = 32  # features

# In pixels.
DPI = 100
WIDTH, MARGIN, BOARD_WIDTH = 928, 88, 800
TITLE_HEIGHT, HEADING_HEIGHT, NAMES_HEIGHT, MAX_LINE_HEIGHT = 40, 40, 130, 48


def as_pixels(scene: Scene, names: Sequence[str]) -> Array:
    """uint8 [height, width, 3]. The size is the same at every step."""
    canvas: Any = FigureCanvasAgg(Figure(dpi=DPI))
    draw(canvas.figure, scene, names)
    canvas.draw()
    return np.asarray(canvas.buffer_rgba())[..., :3].copy()


def draw(figure: Figure, scene: Scene, names: Sequence[str]) -> None:
    """Resize `figure`, and draw the scene on it."""
    n_features, rows = len(names), scene.rows()
    per_line = _features_per_line(n_features)
    board_height = math.ceil(n_features / per_line) * min(MAX_LINE_HEIGHT, BOARD_WIDTH / per_line)
    is_named = n_features <= MAX_NAMED
    boards_end = TITLE_HEIGHT + len(rows) * (HEADING_HEIGHT + board_height)
    # Video encoders want sides that divide by 16.
    height = 16 * math.ceil((boards_end + (NAMES_HEIGHT if is_named else 40)) / 16)
    figure.clear()
    figure.set_size_inches((WIDTH + 0.5) / DPI, (height + 0.5) / DPI)
    figure.suptitle(scene.title(), y=1 - 12 / height, fontsize=13)
    for position, (name, mask, reward) in enumerate(rows, start=1):
        bottom = 1 - (TITLE_HEIGHT + position * (HEADING_HEIGHT + board_height)) / height
        axes = figure.add_axes((MARGIN / WIDTH, bottom, BOARD_WIDTH / WIDTH, board_height / height))
        _draw_board(axes, mask, per_line, COLOURS[name])
        axes.set_title(f"{name}: {mask.sum():,} of {n_features:,}", loc="left")
        axes.set_title(reward, loc="right")
    if is_named:
        slanted: dict[str, Any] = {"rotation": 50, "ha": "right", "rotation_mode": "anchor"}
        labels = [label(name, 20) for name in names]
        axes.set_xticks(range(n_features), labels, fontsize=9, parse_math=False, **slanted)
    else:
        axes.set_xticks(range(0, per_line, 5 * math.ceil(per_line / 50)))


def _features_per_line(n_features: int) -> int:
    """One line while the squares stay large; then round numbers, for a board of about 5 to 1."""
    if n_features <= 50:
        return n_features
    return 50 if n_features <= 500 else 100 * math.ceil(math.sqrt(n_features / 2_500))


def _draw_board(axes: Axes, mask: Mask, per_line: int, colour: str) -> None:
    padding = -len(mask) % per_line
    board = np.append(mask, np.full(padding, np.nan)).reshape(-1, per_line)
    colours = ListedColormap([UNSELECTED, colour])
    axes.imshow(board, cmap=colours, vmin=0, vmax=1, aspect="auto", interpolation="nearest")
    if per_line <= 100:
        gap = 3 if per_line <= MAX_NAMED else 0.7
        axes.vlines(np.arange(1, per_line) - 0.5, -0.5, len(board) - 0.5, "white", linewidth=gap)
        axes.hlines(np.arange(1, len(board)) - 0.5, -0.5, per_line - 0.5, "white", linewidth=gap)
    lines = range(0, len(board), math.ceil(len(board) / 4)) if len(board) > 1 else range(0)
    axes.set_yticks(lines, [f"{line * per_line:,}" for line in lines])
    axes.set_xticks([])
    axes.tick_params(length=0)
    axes.set_frame_on(False)


class Window:
    """A Matplotlib window, if its backend can open one."""

    def __init__(self) -> None:
        from matplotlib import pyplot

        self._figure = pyplot.figure(dpi=DPI)
        self.is_on_screen = self._figure.canvas.required_interactive_framework is not None
        if self.is_on_screen:
            self._figure.show()
        else:
            self.close()

    def show(self, scene: Scene, names: Sequence[str], seconds: float) -> None:
        from matplotlib import pyplot

        if pyplot.fignum_exists(self._figure.number):  # else the user has closed it
            draw(self._figure, scene, names)
            self._figure.canvas.draw()
            self._figure.canvas.flush_events()
            self._figure.canvas.start_event_loop(seconds)

    def close(self) -> None:
        from matplotlib import pyplot

        pyplot.close(self._figure)
