import re
import sys
from pathlib import Path

from feature_agents.benchmark import SUITES, benchmark
from feature_agents.catalogue import POLICIES

DOCS = Path(__file__).parents[3] / "docs"


def test_the_agents_of_the_guide_beat_the_floor(in_process, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    page = (DOCS / "write-your-own-agent.md").read_text("utf-8")
    policy, learner, _ = re.findall(r"```python\n(.*?)```", page, re.S)
    (file := tmp_path / "mine.py").write_text(policy + learner)
    entrants = [f"{file}:CrossEntropy", f"{file}:climb", "random"]
    board = benchmark(entrants, tasks=["regression-v1"], seeds=1).leaderboard
    assert board["policy"].tolist()[-1] == "random"
    assert board["iqm"][:2].min() > 0.9


def test_the_manual_states_each_task_as_it_is():
    lines = (DOCS / "benchmark.md").read_text("utf-8").splitlines()
    for task in SUITES["full"]:
        rule = f"{task.cost} a feature" if task.cost else f"at most {task.max_features}"
        (line,) = [line for line in lines if f"| `{task.name}` |" in line]
        assert line.endswith(f"| {task.reward} | {rule} | {task.evaluations:,} |")


def test_the_leaderboard_holds_every_built_in_policy():
    page = (DOCS / "leaderboard.md").read_text("utf-8")
    assert [name for name in POLICIES if f"| {name} |" not in page] == []
