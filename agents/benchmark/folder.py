"""What a benchmark keeps in its output folder."""

from pathlib import Path

from feature_env.atomic import open_atomically, write_atomically

from ..storage import read_versioned, refusal, write_versioned
from .results import Results
from .tables import markdown_report

RUNS, SETTINGS, RESULTS = "runs", "benchmark.json", "results.json"
MARKDOWN = "leaderboard.md"
SHEETS = {
    "runs.csv": "frame",
    "by_task.csv": "by_task",
    "leaderboard.csv": "leaderboard",
    "beats.csv": "beats",
}
PLOTS = ("score_by_evaluations.png", "score_by_size.png")
RESULTS_FORMAT, _SETTINGS_FORMAT = "marfs benchmark", "marfs benchmark folder"
_WRITTEN_BY_SELECT = ("run.json", "result.json")


def claim(out: Path, suite: str, now: dict[str, str]) -> list[str]:
    """Take a folder for a suite, or refuse it. Return a note on each thing that has changed.

    Args:
        now: the fingerprint of each policy, of each task and of marfs, by what a note calls it.
    """
    before: dict[str, str] = {}
    if (path := out / SETTINGS).exists():
        settings = read_versioned(path, _SETTINGS_FORMAT)
        if not isinstance(settings.get("fingerprints"), dict):
            raise refusal(path, "is damaged")
        if settings.get("suite") != suite:
            raise refusal(out, f"holds a benchmark of the suite {settings.get('suite')!r}")
        before = settings["fingerprints"]
    else:
        for name in (RESULTS, MARKDOWN, *SHEETS, *PLOTS, *_WRITTEN_BY_SELECT):
            if (out / name).exists():
                raise refusal(out, f"holds a {name} that no benchmark wrote")
    write_versioned(path, _SETTINGS_FORMAT, {"suite": suite, "fingerprints": before | now})
    changed = [name for name, key in now.items() if before.get(name, key) != key]
    return [f"The {name} has changed, so its earlier runs were set aside." for name in changed]


def write(out: Path, results: Results) -> None:
    """Write the results as JSON, CSV, Markdown and plots."""
    # Imported here, to spare each worker process the wait.
    from feature_env.tables import spreadsheet_safe

    from .plots import plot_by_evaluations, plot_by_size

    write_versioned(out / RESULTS, RESULTS_FORMAT, results.to_dict())
    for name, table in SHEETS.items():
        cells = getattr(results, table).map(
            lambda cell: spreadsheet_safe(cell) if isinstance(cell, str) else cell
        )
        write_atomically(out / name, cells.to_csv(index=False))
    write_atomically(out / MARKDOWN, markdown_report(results))
    for name, plot in zip(PLOTS, (plot_by_evaluations, plot_by_size), strict=True):
        with open_atomically(out / name) as stream:
            plot(results).savefig(stream, format="png")
