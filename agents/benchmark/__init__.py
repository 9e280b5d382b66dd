"""Compare policies fairly: the same tasks, splits, seeds and budget for all."""
