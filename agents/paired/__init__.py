"""The default policy: the paper's game, with a guide that is drawn against the main agents."""

from .learner import PairedLearner
from .policy import PairedPolicy

__all__ = ["PairedLearner", "PairedPolicy"]
