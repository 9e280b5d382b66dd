"""JSON files that say what they are and which version of their format they follow."""

import hashlib
import json
from pathlib import Path
from typing import Any

from feature_env.atomic import write_atomically

VERSION = 1


def write_versioned(path: Path, kind: str, content: dict[str, Any]) -> None:
    """Write `content` atomically as one JSON object, with `format`, `version` and `checksum`."""
    checksum = _checksum(json.loads(json.dumps(content)))  # as it will be when read back
    header = {"format": kind, "version": VERSION, "checksum": checksum}
    write_atomically(path, json.dumps({**header, **content}))


def read_versioned(path: Path, kind: str, *, needs_checksum: bool = False) -> dict[str, Any]:
    """Read back the content of `write_versioned`, or say why the file is refused."""
    try:
        content = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise refusal(path, f"is damaged ({error})") from None
    if not isinstance(content, dict) or content.pop("format", None) != kind:
        raise refusal(path, f"is damaged, or is not a {kind}")
    if (version := content.pop("version", None)) != VERSION:
        raise refusal(path, f"has format version {version!r}, but this marfs reads {VERSION}")
    checksum = content.pop("checksum", None)
    if (checksum is not None or needs_checksum) and checksum != _checksum(content):
        raise refusal(path, "is damaged (its checksum does not match)")
    return content


def refusal(path: Path, reason: str) -> ValueError:
    """The error for a stored file that cannot be used."""
    return ValueError(f"{path} {reason}. It was left as it is: move it, or use another folder.")


def _checksum(content: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
