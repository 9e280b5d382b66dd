"""The built-in policies by name. Importing this module imports none of them."""

from importlib import import_module
from typing import Any

POLICIES = {
    "paired": "paired:PairedPolicy",
    "paper": "paper:PaperPolicy",
    "no-guide": "paper:NoGuidePolicy",
    "everyone-learns": "paper:EveryoneLearnsPolicy",
    "all": "floor:AllFeatures",
    "random": "floor:RandomSearch",
}


def find_policy(policy: Any) -> Any:
    """Return the class behind a built-in name; a class or other factory is returned as it is."""
    if callable(policy):
        return policy
    if not isinstance(policy, str) or policy not in POLICIES:
        raise ValueError(f"Unknown policy {policy!r}. Pass a class, or {', '.join(POLICIES)}.")
    module, name = POLICIES[policy].split(":")
    return getattr(import_module(f".{module}", __package__), name)


def policy_name(policy: Any) -> str:
    """What results call a policy."""
    return policy if isinstance(policy, str) else getattr(policy, "__name__", repr(policy))
