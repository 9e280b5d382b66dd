"""JSON files that say what they are and which version of their format they follow."""

import json
from pathlib import Path
from typing import Any

from feature_env.atomic import write_atomically

VERSION = 1


def write_versioned(path: Path, kind: str, content: dict[str, Any]) -> None:
    """Write `content` atomically as one JSON object, with `format` and `version` added."""
    write_atomically(path, json.dumps({"format": kind, "version": VERSION, **content}))


def read_versioned(path: Path, kind: str) -> dict[str, Any]:
    """Read back the content of `write_versioned`, or say why the file is refused."""
    try:
        content = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise refusal(path, f"is damaged ({error})") from None
    if not isinstance(content, dict) or content.pop("format", None) != kind:
        raise refusal(path, f"is damaged, or is not a {kind}")
    if (version := content.pop("version", None)) != VERSION:
        raise refusal(path, f"has format version {version!r}, but this marfs reads {VERSION}")
    return content


def refusal(path: Path, reason: str) -> ValueError:
    """The error for a stored file that cannot be used."""
    return ValueError(f"{path} {reason}. It was left as it is: move it, or use another folder.")
