"""A selection's result as data. `plots` draws it and `page` makes a report of it.

Those two modules load matplotlib, so they are not imported here.
"""

from .describing import describe
from .files import load_result, save_result
from .result import Result

__all__ = ["Result", "describe", "load_result", "save_result"]
