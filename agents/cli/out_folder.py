"""The `--out` folder, which belongs to one run and is never taken over by another."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..report import Result, load_result, save_result
from ..report.files import RESULT_FILE
from ..report.page import write_report
from ..storage import read_versioned, refusal, write_versioned

KIND = "marfs run"


class OutFolder:
    """Looks at the folder, and refuses it unless it is free or holds this very run.

    Args:
        key: the fingerprint of the data and the settings.
        flags: the flags that shape the result, to tell the user how two runs differ.
        source: the user's table.
    """

    def __init__(self, path: Path, key: str, flags: dict[str, Any], source: Path | None) -> None:
        self.path, self._key, self._flags = path, key, flags
        self.result, self.report = path / RESULT_FILE, path / "report.html"
        self.checkpoints, self._label = path / "checkpoints", path / "run.json"
        if path.exists() and not path.is_dir():
            raise refusal(path, "is a file, but --out takes a folder")
        files = [file for file in (self._label, self.result, self.report) if file.exists()]
        for file in files:
            if source and file.samefile(source):
                raise refusal(file, "is the input table")
        self._earlier = self._own_label() if self._label.exists() else None
        if not self._earlier and (found := [*files, *self._saved_searches()]):
            raise refusal(found[0], "is from another run, or its run.json is lost")
        self._is_finished = self.result.exists() and load_result(self.result).status == "finished"

    @contextmanager
    def claimed(self, seconds: float | None) -> Iterator[float | None]:
        """Mark the folder as this run's, and give the time for its searches.

        That is `seconds` at first and the same on each resume, since it is part of the
        checkpoints' key. A run that fails before it has saved anything leaves no mark.
        """
        if self._earlier:
            yield self._earlier["seconds"]
            return
        label = {"key": self._key, "flags": self._flags, "seconds": seconds}
        write_versioned(self._label, KIND, label)
        try:
            yield seconds
        except Exception:
            if not self._saved_searches():
                self._label.unlink()
            raise

    def save(self, result: Result) -> list[Path]:
        """Write the result and the report, but never unfinished ones over finished ones."""
        if self._is_finished and result.status != "finished":
            return []
        save_result(result, self.result)
        write_report(result, self.report)
        return [self.report, self.result]

    def _saved_searches(self) -> list[Path]:
        return list(self.checkpoints.glob("estimate-*/*.json"))

    def _own_label(self) -> dict[str, Any]:
        label = read_versioned(self._label, KIND, needs_checksum=True)
        if label["key"] == self._key:
            return label
        changes = [
            f"{flag} {_spelt(before)}, not {_spelt(now)}"
            for flag, now in self._flags.items()
            if (before := label["flags"].get(flag)) != now
        ]
        raise refusal(self.path, f"holds another run ({'; '.join(changes) or 'on other data'})")


def _spelt(value: Any) -> str:
    return "unset" if value in (None, []) else repr(value)
