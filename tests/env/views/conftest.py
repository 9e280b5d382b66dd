import numpy as np
import pytest

from feature_env import planted


class Binary:
    """A reward to check by eye: feature i is worth 2**i."""

    name, max_rows, affordable = "binary", None, 100

    def __call__(self, masks, draw):
        return masks @ 2.0 ** np.arange(masks.shape[1])


@pytest.fixture
def binary():
    return Binary()


@pytest.fixture
def table():
    """X and y, with four features."""
    made = planted.needles(80, 4, 2)
    return made.X, made.y


@pytest.fixture
def joint():
    """Builds the dict of actions from the main agents' and the guides' lists."""

    def build(main, guide=()):
        roles = {"main": main, "guide": guide}
        return {f"{role}_{i}": a for role, row in roles.items() for i, a in enumerate(row)}

    return build
