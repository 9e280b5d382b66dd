"""The "mlp" reward: the paper's 5-2 network, compiled. docs/paper.md says what each module does."""

from .reward import MlpReward

__all__ = ["MlpReward"]
