"""Tables from files, as people save them. docs/files.md is the manual.

A file is read into a `Sheet` of raw columns (`reading`), which loses the rows that are not data
(`layout`). Each column gets its type (`columns`), and ids are told from features (`identifiers`).
"""

from .loading import Table, load_table
from .names import find_column
from .writing import check_destination, spreadsheet_safe, write_reduced

__all__ = [
    "Table",
    "check_destination",
    "find_column",
    "load_table",
    "spreadsheet_safe",
    "write_reduced",
]
