"""Where joblib's workers run: on a Dask cluster, or as local processes."""

from .connecting import connect
from .orphans import exit_with_parent

__all__ = ["connect", "exit_with_parent"]
