"""Who takes part: built-in names, FILE.py:Name, or classes and functions from Python."""

import ast
import hashlib
import inspect
import re
import sys
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle

from ..catalogue import POLICIES, find_policy, policy_name
from .jobs import reason


@dataclass(frozen=True)
class PolicyFile:
    """A name in a user's file. It carries the file's text, so that any worker can run it."""

    path: Path
    attribute: str
    source: bytes

    def load(self) -> Any:
        """Run the file afresh, so that no run sees what an earlier one left in its globals."""
        if (folder := str(self.path.parent)) not in sys.path:
            sys.path.append(folder)  # for the modules beside it
        module = ModuleType(f"marfs_policy_{hashlib.sha256(self.source).hexdigest()[:12]}")
        module.__file__ = str(self.path)
        sys.modules[module.__name__] = module
        exec(compile(self.source, self.path, "exec", dont_inherit=True), vars(module))
        return getattr(module, self.attribute, None)


def gather(policies: Iterable[Any] | Mapping[str, Any]) -> dict[str, Any]:
    """Check the entrants, and give each a name of its own. Files become `PolicyFile`s."""
    if isinstance(policies, Mapping):
        entrants = {str(name): _checked(policy) for name, policy in policies.items()}
    else:
        is_one = isinstance(policies, str) or callable(policies)
        given = {_checked(policy): policy for policy in ([policies] if is_one else policies)}
        uses = Counter(map(_short_name, given))
        entrants = {
            name if uses[name := _short_name(entrant)] == 1 else policy_name(policy): entrant
            for entrant, policy in given.items()
        }
        if len(entrants) < len(given):
            raise ValueError("Two policies have the same name. Pass a dict from names to policies.")
    if not entrants:
        raise ValueError("A benchmark needs at least one policy.")
    return entrants


def load(entrant: Any) -> Any:
    """The class or function behind an entrant."""
    return entrant.load() if isinstance(entrant, PolicyFile) else find_policy(entrant)


def is_learner(player: Any) -> bool:
    """Whether `player` is a `train(make_env)`, and not a policy built from `(problem, rng)`."""
    if inspect.isclass(getattr(player, "func", player)):
        return False
    try:
        inspect.signature(player).bind("make_env")
    except TypeError:
        return False
    return True


def fingerprint(entrant: Any) -> str:
    """Changes when an entrant's file is edited, or a module beside it that it imports."""
    if isinstance(entrant, str):
        return entrant
    if isinstance(entrant, PolicyFile):
        parts = [entrant.attribute.encode(), *_with_neighbours(entrant.path, entrant.source)]
    else:
        # What a script or a notebook defines is pickled as its code, and a random id that we drop.
        parts = [re.sub(rb"\x8c [0-9a-f]{32}", b"", cloudpickle.dumps(entrant))]
        module = inspect.getmodule(getattr(entrant, "func", entrant))
        if module and module.__name__ != "__main__":
            with suppress(OSError, TypeError):  # it has no source file
                path = Path(inspect.getfile(module))
                parts += _with_neighbours(path, path.read_bytes())
    return hashlib.sha256(b"\0".join(parts)).hexdigest()


def _checked(policy: Any) -> Any:
    if callable(policy) or (isinstance(policy, str) and policy in POLICIES):
        return policy
    file, _, attribute = str(policy).rpartition(":")
    if not file or not attribute.isidentifier():
        raise ValueError(
            f"Unknown policy {policy!r}. Give FILE.py:Class, FILE.py:function, "
            f"or one of {', '.join(POLICIES)}."
        )
    path = Path(file).expanduser().resolve()
    entrant = PolicyFile(path, attribute, path.read_bytes())
    try:
        player = entrant.load()
    except (Exception, SystemExit) as error:
        raise ValueError(f"Cannot import {file}: {reason(error)}") from error
    if not callable(player):
        raise ValueError(f"{file} has no class or function named {attribute}.")
    return entrant


def _short_name(entrant: Any) -> str:
    if isinstance(entrant, PolicyFile):
        return f"{entrant.path.name}:{entrant.attribute}"
    return policy_name(getattr(entrant, "func", entrant))


def _with_neighbours(path: Path, source: bytes) -> list[bytes]:
    """A file's text, and that of the modules and packages beside it that it imports."""
    texts = {path: source}
    for file in (queue := [path]):
        for name in _imported(texts[file]):
            beside = path.parent / name
            for found in sorted({*beside.rglob("*.py"), beside.with_suffix(".py")} - set(texts)):
                if found.is_file():
                    texts[found] = found.read_bytes()
                    queue.append(found)
    return list(texts.values())


def _imported(source: bytes) -> list[str]:
    names: list[str] = []
    with suppress(SyntaxError, ValueError):
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import):
                names += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                names += [node.module] if node.module else [alias.name for alias in node.names]
    return [name.partition(".")[0] for name in names]
