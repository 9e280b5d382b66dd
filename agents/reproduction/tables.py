"""The runs as tables, beside the published figures."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from ..benchmark.tables import markdown
from .data import base_name
from .plan import BY_MOLECULE, DQN, HELD_OUT, READ_AGAIN, TABLE_2, TEMPORAL
from .published import ACCURACY, DATA, SIZES
from .readings import CLASSIFIERS, SEARCHES

_QUICK = "A quick run: one seed, short searches and sampled rows. Do not compare it with the paper."
_KEY = (
    "A search score is measured on rows that the search has seen; a held-out score is not. "
    "Both are accuracies of the 5-2 network, as means over the seeds, ± one standard error."
)


def runs_of(runs: pd.DataFrame, data: str, method: str, holds_out: bool = False) -> pd.DataFrame:
    """The seeds of one experiment that succeeded."""
    wanted = (runs["data"] == data) & (runs["method"] == method) & (runs["holds_out"] == holds_out)
    return runs[wanted & runs["error"].isna()] if "error" in runs else runs[wanted]


def report(runs: pd.DataFrame, quick: bool) -> str:
    """Every table that has a row, as Markdown."""
    tables = {
        "The paper's method": _overview(runs),
        "Table 2: best search score (published)": _by_method(runs, TABLE_2, _best),
        "Table 2 on held-out rows (features)": _by_method(runs, HELD_OUT, _held_out, True),
        "Table 1: best search score (quoted)": _table_1(runs),
        "Figures 5 and 6: late mean of R_m": _by_method(runs, ("paper", "no-guide"), _late),
        "Other readings: the search": _readings(runs),
        "Other readings: the classifier, on all features, mean (best)": _classifiers(runs),
        "Failed runs": runs.reindex(columns=["data", "method", "seed", "error"]).dropna(),
    }
    sections = [f"## {title}\n\n{markdown(rows)}" for title, rows in tables.items() if len(rows)]
    return "\n".join([f"# The paper, reproduced\n\n{_QUICK if quick else _KEY}\n", *sections])


def _overview(runs: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for data in (*DATA[:-1], BY_MOLECULE, DATA[-1]):
        searched, judged = (runs_of(runs, data, "paper", holds_out) for holds_out in (False, True))
        paired = runs_of(runs, data, "paired", holds_out=True)
        if searched.empty and judged.empty and paired.empty:
            continue
        size = f"{searched['size'].mean():.0f}" if len(searched) else ""
        row = {
            "data": data.replace("/", ", "),
            "published": str(ACCURACY["paper"].get(data, "")),
            "best R_m": _mean(searched, "best"),
            "late mean": _mean(searched, "late"),
            "held-out": _mean(judged, "held_out", with_error=True),
            "all features, held-out": _mean(judged, "all_features"),
            "majority class": _mean(judged, "majority"),
            "size (published)": _beside(size, SIZES.get(data)),
            "paired, held-out (size)": _held_out(paired),
            "seeds: search, held-out, paired": f"{len(searched)}, {len(judged)}, {len(paired)}",
        }
        rows.append(row)
    return pd.DataFrame(rows)


def _by_method(
    runs: pd.DataFrame,
    methods: Sequence[str],
    cell: Callable[[pd.DataFrame], str],
    holds_out: bool = False,
) -> pd.DataFrame:
    """A row for each method and a column for each data set, with what each run could spend."""
    rows = []
    for method in methods:
        found = {data: runs_of(runs, data, method, holds_out) for data in DATA}
        if found := {data: seeds for data, seeds in found.items() if len(seeds)}:
            cells = {data: cell(seeds) for data, seeds in found.items()}
            rows.append({"method": method, **cells, "evaluations × seeds": _efforts(found)})
        if method == "all" and found:
            means = {data: _average(seeds) for data, seeds in found.items()}
            quoted = {data: _beside(mean, ACCURACY["all"][data]) for data, mean in means.items()}
            rows[-1] |= {data: _mean(seeds, "best") for data, seeds in found.items()}
            rows[-1]["method"] = "all features, best fit"
            rows.insert(-1, rows[-1] | quoted | {"method": "all features, mean fit"})
    columns = ["method", *DATA, "evaluations × seeds"]
    return pd.DataFrame(rows, columns=columns).dropna(axis=1, how="all")


def _table_1(runs: pd.DataFrame) -> pd.DataFrame:
    table = _by_method(runs, ("paper", *DQN, *TEMPORAL), _best)
    if "spambase" in table:
        quoted = f"({ACCURACY['khurana']['spambase']})"
        table.loc[len(table)] = {"method": "khurana (quoted only)", "spambase": quoted}
    return table


def _readings(runs: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for data, variants in READ_AGAIN.items():
        tried = [(name, "paper") for name in (data, *variants)] + [(data, way) for way in SEARCHES]
        for name, method in tried:
            if len(found := runs_of(runs, name, method)):
                row = {
                    "data": name.replace("/", ", "),
                    "reading": "as implemented" if method == "paper" else method,
                    "best R_m": _mean(found, "best"),
                    "late mean": _mean(found, "late"),
                    "size": f"{found['size'].mean():.0f}",
                    "published": str(ACCURACY["paper"][base_name(name)]),
                    "evaluations × seeds": _effort(found),
                }
                rows.append(row)
    return pd.DataFrame(rows)


def _classifiers(runs: pd.DataFrame) -> pd.DataFrame:
    columns: dict[str, dict[str, str]] = {}
    for data in READ_AGAIN:
        for method in CLASSIFIERS:
            if len(found := runs_of(runs, data, method)):
                title = f"{data.replace('/', ', ')}, fits: {found['spent'].max():.0f}"
                columns.setdefault(title, {})[method] = (
                    f"{_average(found)} ({_mean(found, 'best')})"
                )
    return pd.DataFrame(columns).rename_axis("classifier").reset_index()


def _best(seeds: pd.DataFrame) -> str:
    method, data = seeds[["method", "data"]].iloc[0]
    return _beside(_mean(seeds, "best"), ACCURACY.get(method, {}).get(data))


def _late(seeds: pd.DataFrame) -> str:
    return _mean(seeds, "late", with_error=True)


def _held_out(seeds: pd.DataFrame) -> str:
    size = f"{seeds['size'].mean():.0f}" if len(seeds) else None
    return _beside(_mean(seeds, "held_out", with_error=True), size)


def _average(seeds: pd.DataFrame) -> str:
    return f"{np.mean(seeds['R_m'].tolist()):.3f}"


def _mean(seeds: pd.DataFrame, column: str, with_error: bool = False) -> str:
    if seeds.empty:
        return ""
    error = f" ± {seeds[column].sem():.3f}" if with_error and len(seeds) > 1 else ""
    return f"{seeds[column].mean():.3f}{error}"


def _beside(ours: str, other: object) -> str:
    return ours if other is None else f"{ours} ({other})"


def _effort(seeds: pd.DataFrame) -> str:
    limit = seeds["evaluations"].iloc[0]
    return f"{'its own' if pd.isna(limit) else f'{limit:,.0f}'} × {len(seeds)}"


def _efforts(found: dict[str, pd.DataFrame]) -> str:
    """The commonest effort, and then the exceptions."""
    efforts = pd.Series({data: _effort(seeds) for data, seeds in found.items()})
    usual = efforts.mode()[0]
    return "; ".join([usual, *(f"{data} {own}" for data, own in efforts[efforts != usual].items())])
