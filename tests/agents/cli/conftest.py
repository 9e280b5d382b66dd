import json
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from feature_agents.cli import main

# The paper's policy, but it sends itself a signal in a given episode of the process.
SIGNALLING_POLICY = """
import os, signal
from feature_agents.paper import PaperPolicy

class Signalling(PaperPolicy):
    def ask(self):
        left = int(os.environ.get("SIGNAL_AFTER", 0))
        os.environ["SIGNAL_AFTER"] = str(left - 1)
        if left == 1:
            signal.raise_signal(getattr(signal, os.environ["SIGNAL"]))
        return super().ask()
"""


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("MARFS_TRACEBACK", raising=False)


@pytest.fixture
def frame():
    """A table in table.csv, whose `outcome` follows from the columns a and b."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(120, 5)).round(3), columns=list("abcde"))
    frame["outcome"] = np.where(frame["a"] + frame["b"] > 0, "yes", "no")
    frame.to_csv("table.csv", index=False)
    return frame


@pytest.fixture
def quick():
    """The arguments of a short selection on table.csv."""
    policy = ["--policy", "random", "--reward", "linear", "--episodes", "20"]
    return ["select", "table.csv", "--target", "outcome", *policy]


@pytest.fixture
def marfs(capsys):
    """Runs the command in this process."""

    def run(*arguments):
        code = main(arguments)
        out, err = capsys.readouterr()
        fields = json.loads(out, parse_constant=pytest.fail) if out.startswith("{") else None
        return SimpleNamespace(code=code, out=out, err=err, json=fields)

    return run


@pytest.fixture
def marfs_process():
    """Runs the command in a process of its own."""

    def run(*arguments, **options):
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        command = [sys.executable, "-m", "feature_agents", *arguments]
        return subprocess.run(command, text=True, timeout=600, **streams)

    return run


@pytest.fixture
def signalling(tmp_path, monkeypatch):
    """Gives the flags of a policy that gets `signal` after `episodes`; never, by default."""
    (tmp_path / "signalling.py").write_text(SIGNALLING_POLICY)

    def arm(signal="", episodes=0):
        monkeypatch.setenv("SIGNAL", signal)
        monkeypatch.setenv("SIGNAL_AFTER", str(episodes))
        return ["--policy", "signalling.py:Signalling"]

    return arm
