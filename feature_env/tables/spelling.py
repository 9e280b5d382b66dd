"""The ways in which people spell one name, one label, or a missing value."""

import unicodedata
from collections.abc import Collection
from typing import Any

MISSING = frozenset(
    {"", "?", "na", "n/a", "n.a.", "n.a", "nan", "-nan", "nat", "null", "(null)", "<na>", "\\n"}
    | {".", "-", "--", "---", "–", "—", "missing", "(blank)"}
    | {"#n/a", "#na", "#nv", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
)
# These can be real categories, but not real numbers or dates.
NO_NUMBER = MISSING | {"none", "nil", "unknown", "undefined", "nd", "n.d.", "n/d", "*", "..", "..."}
_PLACES = frozenset({"EU", "EMEA", "APAC", "LATAM", "SA", "AS", "AF", "ZA", "US"})
_INVISIBLE = dict.fromkeys([0, 0x1A, 0x200B, 0xFEFF])
_TYPOGRAPHY = str.maketrans("\u2018\u2019\u201c\u201d–—−_", "''\"\"--- ")


def tidy(cell: Any) -> str:
    """A cell as text with composed accents, and no stray or invisible spaces."""
    text = cell if isinstance(cell, str) else "" if cell is None else str(cell)
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", text).translate(_INVISIBLE)
    return " ".join(text.split())


def folded(text: str) -> str:
    """What is left of a tidy text without its letter case, typography and full stop."""
    if "_" in text or not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY)
    return text.casefold().removesuffix(".")


def missing_among(labels: Collection[str]) -> set[str]:
    """Those of a text column's tidy labels that stand for a missing value."""
    missing = {label for label in labels if label.lower() in MISSING}
    if len(labels) == 2:  # found or missing, null or alternative
        missing = {label for label in missing if label.lower() not in ("missing", "null")}
    if "+" in labels or "++" in labels:
        missing -= {"-", "--", "---"}
    if not _PLACES.isdisjoint(labels):  # North America, Namibia
        missing.discard("NA")
    if "Cl" in labels or "Mg" in labels or "Ca" in labels or "K" in labels:  # sodium
        missing.discard("Na")
    return missing
