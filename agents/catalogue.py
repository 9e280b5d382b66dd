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
    "mrmr": "baselines.mrmr:MrmrPolicy",
    "relieff": "baselines.relieff:ReliefFPolicy",
    "genetic": "baselines.genetic:GeneticPolicy",
    "forward": "baselines.forward:ForwardPolicy",
    "backward": "baselines.backward:BackwardPolicy",
    "rfecv": "baselines.rfecv:RfecvPolicy",
    "liu": "baselines.liu:LiuPolicy",
    "liu-autoencoder": "baselines.liu:LiuAutoencoderPolicy",
    "liu-graph": "baselines.liu:LiuGraphPolicy",
    "fan": "baselines.fan:FanPolicy",
    "rasoul": "baselines.temporal:RasoulPolicy",
    "fard": "baselines.temporal:FardPolicy",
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
