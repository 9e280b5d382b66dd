import json
import sys
from dataclasses import replace

import pandas as pd
import pytest

from feature_agents.benchmark import benchmark
from feature_agents.benchmark.entrants import fingerprint, gather
from feature_env import planted

pytestmark = pytest.mark.usefixtures("in_process")

POLICY = """
from dataclasses import dataclass
import numpy as np

RUNS = []

@dataclass
class Pick:
    problem: "object"
    rng: "object"

    def ask(self):
        RUNS.append(1)

    def subset(self):
        assert len(RUNS) == 1  # no earlier run shows
        return np.arange(self.problem.n_features) == COLUMN

COLUMN = 1
"""


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    (tmp_path / "mine.py").write_text(POLICY)
    return tmp_path / "mine.py"


def count_saved(*args, **kwargs):
    """The results of a benchmark, and how many of its runs it found in its folder."""
    progress = []
    return benchmark(*args, **kwargs, watch=lambda done, total: progress.append(done)), progress[0]


def test_every_output_is_written(task, tmp_path):
    results = benchmark({"=cmd": "random", "all": "all"}, [task], seeds=2, out=tmp_path)
    stored = json.loads((tmp_path / "results.json").read_text())
    assert (
        stored.items() >= ({"format": "marfs benchmark", "version": 1} | results.to_dict()).items()
    )
    runs = pd.read_csv(tmp_path / "runs.csv")
    assert runs["score"].tolist() == pytest.approx([run["score"] for run in results.runs])
    assert not runs["policy"].str.startswith("=").any()
    iqm = results.leaderboard["iqm"][0]
    assert f"| 1 | =cmd | {iqm:.3f} |" in (tmp_path / "leaderboard.md").read_text()
    assert [plot.read_bytes()[1:4] for plot in tmp_path.glob("score_by_*.png")] == [b"PNG"] * 2


def test_a_resume_keeps_runs_and_adds_seeds_and_policies(task, tmp_path, no_plots):
    first = benchmark("random", [task], seeds=2, out=tmp_path)
    assert count_saved("random", [task], seeds=2, out=tmp_path) == (first, 2)
    more, saved = count_saved(["all", "random"], [task], seeds=3, out=tmp_path)
    assert (len(more.runs), saved, more.notes) == (6, 2, [])


def test_an_edited_file_is_run_again(task, file, tmp_path, no_plots):
    policies, out = [f"{file}:Pick", "all"], tmp_path / "out"
    first = benchmark(policies, [task], seeds=2, out=out)
    assert [(run["policy"], run["subset"]) for run in first.runs[::2]] == [
        ("mine.py:Pick", [1])
    ] * 2
    file.write_text(POLICY.replace("COLUMN = 1", "COLUMN = 2"))
    second, saved = count_saved(policies, [task], seeds=2, out=out)
    assert ([run["subset"] for run in second.runs[::2]], saved) == ([[2], [2]], 2)
    assert "policy mine.py:Pick has changed" in second.notes[0]


def test_an_edited_module_beside_the_file_is_noticed(file):
    file.write_text(f"def later():\n    import near\n{POLICY}")
    file.with_name("near.py").write_text("from far import K")
    (far := file.with_name("far.py")).write_text("K = 1")
    (entrant,) = gather(f"{file}:Pick").values()
    before = fingerprint(entrant)
    file.with_name("unrelated.py").write_text("K = 2")
    assert fingerprint(entrant) == before
    far.write_text("K = 2")
    assert fingerprint(entrant) != before


def test_an_edited_class_is_noticed():
    def defined(column):
        return type("Pick", (), {"column": column})

    assert fingerprint(defined(1)) == fingerprint(defined(1)) != fingerprint(defined(2))


@pytest.mark.parametrize(
    "change",
    [{"evaluations": 8}, {"max_features": 2}, {"table": planted.needles(300, 12, 2, seed=1)}],
)
def test_other_settings_or_data_are_run_again(task, tmp_path, no_plots, change):
    benchmark("all", [task], seeds=1, out=tmp_path)
    results, saved = count_saved("all", [replace(task, **change)], seeds=1, out=tmp_path)
    assert saved == 0
    assert "task small has changed" in results.notes[0]


def test_an_edit_to_marfs_is_noticed(task, tmp_path, no_plots, monkeypatch):
    benchmark("all", [task], seeds=1, out=tmp_path)
    monkeypatch.setattr("feature_agents.benchmark.running._own_fingerprint", lambda: "edited")
    results, saved = count_saved("all", [task], seeds=1, out=tmp_path)
    assert saved == 0
    assert "code of marfs has changed" in results.notes[0]


def test_a_folder_in_other_use_is_refused_and_left(task, tmp_path, no_plots):
    (tmp_path / "runs.csv").write_text("mine")
    with pytest.raises(ValueError, match=r"runs\.csv that no benchmark wrote"):
        benchmark("all", [task], out=tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
    benchmark("all", [task], seeds=1, out=tmp_path / "out")
    with pytest.raises(ValueError, match="suite 'custom'"):
        benchmark("all", "quick", tasks=["copies-v1"], seeds=1, out=tmp_path / "out")


@pytest.mark.parametrize(
    ("source", "complaint"),
    [
        ("def broken(:", "Cannot import .*SyntaxError"),
        ("raise SystemExit(0)", "Cannot import .*SystemExit"),
        ("Pick = 3", "no class or function named Pick"),
    ],
)
def test_a_file_that_cannot_take_part_is_refused_at_once(file, source, complaint):
    file.write_text(source)
    with pytest.raises(ValueError, match=complaint):
        gather(f"{file}:Pick")


def test_names(file, tmp_path):
    (tmp_path / "b").mkdir()
    (twin := tmp_path / "b" / "mine.py").write_text(POLICY)
    assert list(gather(["all", f"{file}:Pick", "all"])) == ["all", "mine.py:Pick"]
    assert list(gather([f"{file}:Pick", f"{twin}:Pick"])) == [f"{file}:Pick", f"{twin}:Pick"]
    with pytest.raises(ValueError, match="same name"):
        gather([lambda make_env: 1, lambda make_env: 2])
    with pytest.raises(ValueError, match=r"Unknown policy 'mine\.py'\. Give FILE"):
        gather("mine.py")
