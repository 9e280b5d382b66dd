"""The columns' names: made distinct, and found again from what a user types."""

import re
from collections.abc import Sequence
from difflib import get_close_matches

from ..phrases import listed
from .spelling import folded, tidy


def distinct_names(written: Sequence[str]) -> tuple[list[str], dict[str, str]]:
    """Name the unnamed and number the repeats, as pandas does. Also say which repeats which."""
    wanted = [tidy(name) or f"Unnamed: {at}" for at, name in enumerate(written)]
    taken, uses = set(wanted), dict.fromkeys(wanted, 0)
    names, repeats = [], {}
    for name in wanted:
        unique = name
        while uses[name] and unique in taken:
            unique = f"{name}.{uses[name]}"
            uses[name] += unique in taken
        uses[name] += 1
        taken.add(unique)
        names.append(unique)
        if unique != name:
            repeats[unique] = name
    return names, repeats


def matches(typed: str, names: Sequence[str]) -> list[str]:
    """The name as typed; failing that, those that differ in letter case, spaces or punctuation."""
    typed = tidy(typed)
    if typed in names:
        return [typed]
    for key in (folded, _letters):
        if found := [name for name in names if key(tidy(name)) == key(typed) != ""]:
            return found
    return []


def _letters(name: str) -> str:
    return re.sub(r"[ -]", "", folded(name))


def find_column(typed: object, names: Sequence[str], option: str) -> str:
    """The one name that `typed` means. The error speaks of `option`, and suggests near names."""
    found = matches(str(typed), names)
    if len(found) == 1:
        return found[0]
    if found:
        raise ValueError(f"{option} {typed!r} could be any of {listed(found)}. Type one exactly.")
    by_key = {folded(name): name for name in names}
    near = [by_key[key] for key in get_close_matches(folded(str(typed)), by_key)]
    hint = f"Did you mean {' or '.join(map(repr, near))}?"
    if not near:
        hint = f"The columns are {listed(names, 12)}."
    raise ValueError(f"{option} {typed!r} is not a column. {hint}")


def words(name: str) -> list[str]:
    """The lower-case words of patient_id, patientID or "Patient #"."""
    return re.findall(r"[^\W\d_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
