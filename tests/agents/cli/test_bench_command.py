import json
import subprocess
import sys
import time

import joblib
import pytest

from feature_agents.cli import main

SMALL = ["bench", "--task", "copies-v1", "--evaluations", "20", "--seeds", "2"]
NOISY = """
import os, pathlib, time
from feature_agents.floor import RandomSearch

print("importing")

class Noisy(RandomSearch):
    def subset(self):
        print("printing")
        os.write(1, b"writing")
        return super().subset()

class Broken(RandomSearch):
    def ask(self):
        raise RuntimeError("no idea")

class Waiting(Noisy):
    def __init__(self, problem, rng):
        while not pathlib.Path(__file__).with_name("go").exists():
            time.sleep(0.05)
        super().__init__(problem, rng)
"""


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    (tmp_path / "noisy.py").write_text(NOISY)
    return tmp_path / "noisy.py"


def run_here(*words):
    with joblib.parallel_config(backend="sequential"):
        return main([*SMALL, *words])


def test_json_is_one_object_whatever_a_policy_prints(file, capfd):
    assert run_here("--policy", f"{file}:Noisy", "--policy", f"{file}:Broken", "--json") == 0
    out, err = capfd.readouterr()
    noisy, broken = json.loads(out)["runs"][:2]
    assert all(word in err for word in ("importing", "printing", "writing"))
    expected = {"policy": "noisy.py:Noisy", "task": "copies-v1", "seed": 0, "evaluations": 20}
    assert noisy.items() >= {**expected, "size": 4, "status": "ok"}.items()
    assert 0.4 < noisy["score"] <= 1
    assert noisy["seconds"] > 0
    assert (broken["status"], broken["error"]) == ("failed", "RuntimeError: no idea")


def test_the_tables_rank_the_policies_and_give_reasons(file, capfd):
    assert run_here("--policy", f"{file}:Broken", "--policy", "random") == 0
    lines = [line.split() for line in capfd.readouterr().out.splitlines()]
    first = lines.index(["Leaderboard"]) + 2
    assert [line[:2] for line in lines[first : first + 2]] == [
        ["1", "random"],
        ["2", "noisy.py:Broken"],
    ]
    assert " ".join(lines[-1]) == "noisy.py:Broken, 2 run(s): RuntimeError: no idea"


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["--policy", "pared"], "Unknown policy 'pared'"),
        (["--policy", "absent.py:Mine"], "No such file"),
        (["--seeds", "0"], "at least 1"),
        (["--task", "iris"], "no task 'iris'"),
    ],
)
def test_a_mistake_gets_one_line(capfd, words, complaint):
    assert run_here(*words) != 0
    out, err = capfd.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert complaint in err


@pytest.mark.slow
def test_a_killed_benchmark_resumes(file, tmp_path):
    out = tmp_path / "out"
    policies = ["--policy", "random", "--policy", f"{file}:Waiting"]
    command = [sys.executable, "-m", "feature_agents", *SMALL, *policies, "--out", out, "--json"]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
        while process.poll() is None and not any(out.glob("runs/*.json")):
            time.sleep(0.05)
        process.kill()
        process.communicate(timeout=60)  # returns once its workers have gone too
    saved = [json.loads(path.read_text())["record"] for path in out.glob("runs/*.json")]
    (tmp_path / "go").touch()
    runs = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["runs"]
    assert [run["status"] for run in runs] == ["ok"] * 4
    assert {record["seconds"] for record in saved} < {run["seconds"] for run in runs}
    assert [run["subset"] for run in runs[::2]] == [run["subset"] for run in runs[1::2]]
