"""Tables as text."""

import re

import pandas as pd

from ..text import visible


def markdown(frame: pd.DataFrame) -> str:
    """A frame's columns as a Markdown table. Floats get three decimals, and gaps stay empty."""
    rows = [frame.columns, ["---"] * frame.shape[1], *frame.itertuples(index=False)]
    return "".join(f"| {' | '.join(map(_markdown_cell, row))} |\n" for row in rows)


def _markdown_cell(value: object) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, float):
        return f"{value:.3f}"
    return re.sub(r"[\\`*<>|\[\]&]|\b_|_\b", r"\\\g<0>", visible(str(value)))
