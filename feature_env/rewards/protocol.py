"""What a reward is."""

from typing import Protocol, runtime_checkable

from ..arrays import Floats, Mask
from ..draws import Draw


@runtime_checkable
class Reward(Protocol):
    """Scores subsets of one problem's features. Higher is better.

    Attributes:
        name: what results call it.
        max_rows: a draw samples about this many rows of a taller table; None for all rows.
        affordable: how many evaluations a policy that sets its own budget may spend.
    """

    name: str
    max_rows: int | None
    affordable: int

    def __call__(self, masks: Mask, draw: Draw) -> Floats:
        """Fit on `draw.train` and score on `draw.test`: bool [k, N] -> finite float [k].

        An empty mask scores what a model with no features scores.
        """
        ...
