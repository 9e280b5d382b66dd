"""Honest answers about a search: its score on rows that it never saw, and whether it beats none."""

from .evidence import beats_no_features
from .nested import Estimate, estimate

__all__ = ["Estimate", "beats_no_features", "estimate"]
