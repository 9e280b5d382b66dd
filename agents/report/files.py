"""`result.json`: writing a `Result`, and reading it back."""

from os import PathLike
from pathlib import Path

from ..storage import read_versioned, refusal, write_versioned
from .result import Result

KIND = "marfs result"
RESULT_FILE = "result.json"


def save_result(result: Result, path: str | PathLike[str]) -> None:
    """Write `result` to the file `path`, atomically."""
    write_versioned(Path(path), KIND, result.to_dict())


def load_result(path: str | PathLike[str]) -> Result:
    """Read a saved result: the file itself, or the `--out` folder that holds it."""
    file = Path(path, RESULT_FILE) if Path(path).is_dir() else Path(path)
    fields = read_versioned(file, KIND, needs_checksum=True)
    try:
        return Result.from_dict(fields)
    except (KeyError, TypeError) as error:
        raise refusal(file, f"is damaged (a field is missing or wrong: {error})") from None
