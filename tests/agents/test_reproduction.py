import json

import joblib
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from feature_agents.cli import main
from feature_agents.policy import Budget
from feature_agents.reproduction import reproduce, running, trial
from feature_agents.reproduction.data import make_problem
from feature_agents.reproduction.figures import plot_learning
from feature_agents.reproduction.plan import DQN, Experiment, experiments
from feature_agents.reproduction.published import DATA
from feature_agents.reproduction.readings import CLASSIFIERS, SEARCHES, RunningMean
from feature_agents.reproduction.tables import report
from feature_agents.searching import Settings, search
from feature_env import Problem
from feature_env.datasets import Dataset, load_dataset

CHEAP = {"quick": True, "data": ["wdbc"], "methods": ["paper", "no-guide", "all"]}


@pytest.fixture(autouse=True)
def in_this_process():
    with joblib.parallel_config(backend="sequential"):
        yield


@pytest.fixture(scope="module")
def wdbc():
    return make_problem("wdbc", load_dataset("wdbc"))


def test_the_plan_has_the_papers_scale():
    plan = experiments()
    for data in DATA:
        seeds = 1 if data == "covertype" else 10
        assert Experiment(data, "paper", 20_000, seeds) in plan
        assert Experiment(data, "no-guide", 10_000, seeds) in plan
        methods = {experiment.method for experiment in plan if experiment.data == data}
        assert methods >= {"mrmr", "relieff", "genetic", "all", "rasoul", "fard", "paired", *DQN}
    assert len({(e.data, e.method, e.holds_out) for e in plan}) == len(plan)


def test_a_record_holds_the_runs_search_scores(wdbc):
    record = trial.run_trial(wdbc, Experiment("wdbc", "paper", 600, 1), 3, None)
    run = search(wdbc, Settings("paper", budget=Budget(300), seed=3))
    R_m = np.array(run.history.scores)[:, 0]
    assert (record["best"], record["size"]) == (R_m.max(), run.subset.sum())
    assert record["late"] == pytest.approx(R_m[270:].mean())
    assert_allclose(record["R_m"], R_m.reshape(3, 100).mean(axis=1), atol=1e-5)
    assert "held_out" not in record


def test_noise_flatters_the_search_score_and_not_the_held_out_one():
    rng = np.random.default_rng(0)
    problem = Problem(rng.normal(size=(60, 200)), np.arange(60) % 2)
    experiment = Experiment("noise", "paper", 600, 8, holds_out=True)
    runs = pd.DataFrame(trial.run_trial(problem, experiment, seed, None) for seed in range(8))
    assert runs["best"].mean() > 0.8
    assert runs[["held_out", "best_held_out"]].mean().tolist() == pytest.approx([0.5] * 2, abs=0.08)
    assert (runs["majority"] == 0.5).all()


def test_variants_of_a_data_set():
    y = pd.Series(np.repeat([1, 2, 3], [3000, 6000, 2500]))
    dataset = Dataset(pd.DataFrame({"a": np.arange(11_500)}), y, pd.Series(np.arange(11_500) // 9))
    assert make_problem("musk2", dataset).groups is None
    assert make_problem("musk2/by molecule", dataset).groups.max() == 1277
    assert np.bincount(make_problem("c/balanced", dataset).y).tolist() == [2160] * 3
    assert np.bincount(make_problem("c/two classes", dataset).y).tolist() == [5500, 6000]
    assert make_problem("s/logarithms", dataset).X["a"][9] == pytest.approx(np.log(10))
    assert np.bincount(make_problem("c", dataset, max_rows=1150).y).tolist() == [300, 600, 250]


def test_running_mean_reading_on_paper():
    q = np.array([[0.5, 0.2], [0.4, 0.1], [0.3, 0.3]])
    RunningMean.update(q, np.array([1, 0, 1], bool), np.array([0, 1, 1], bool), 0.6, alpha=0.5)
    assert_allclose(q, [[0.5, 0.4], [0.5, 0.1], [0.3, 0.3]])


@pytest.mark.parametrize("method", [*SEARCHES, *CLASSIFIERS])
def test_each_reading_learns_something_of_its_own(wdbc, method):
    evaluations = 200 if method in SEARCHES else 2
    usual, other = (
        trial.run_trial(wdbc, Experiment("wdbc", name, evaluations, 1), 0, None)
        for name in ("paper" if method in SEARCHES else "all", method)
    )
    assert other["spent"] == evaluations
    assert 0.3 < other["best"] <= 1
    assert other["R_m"] != usual["R_m"] or method.startswith("Q +=")  # too slow to part so soon


def test_command_writes_tables_and_figures_and_resumes(tmp_path, capsys, monkeypatch):
    argv = ["reproduce", "--quick", "--data", "wdbc", "--out", str(tmp_path)]
    argv += ["--method", "paper", "--method", "no-guide", "--method", "all"]
    assert main(argv) == 0
    printed = capsys.readouterr().out
    runs = json.loads((tmp_path / running.RECORDS).read_text())["runs"]
    assert f"| wdbc | 0.982 | {runs[0]['best']:.3f} | {runs[0]['late']:.3f} |" in printed
    assert "A quick run" in printed
    for name in running.FIGURES.values():
        assert (tmp_path / name).read_bytes().startswith(b"\x89PNG")

    next((tmp_path / "runs").iterdir()).unlink()
    searches = []
    monkeypatch.setattr(trial, "search", lambda *args: searches.append(1) or search(*args))
    assert main(argv) == 0
    assert (capsys.readouterr().out, len(searches)) == (printed, 1)


def test_more_seeds_add_to_the_saved_ones(tmp_path):
    first, second = (reproduce(tmp_path, data=["wdbc"], methods=["all"], seeds=n) for n in (1, 2))
    assert second["seed"].tolist() == [0, 1]
    assert second["seconds"][0] == first["seconds"][0]  # read back, not run again


def test_failed_runs_are_listed(tmp_path, monkeypatch):
    monkeypatch.setattr(trial, "search", lambda *args: 1 / 0)
    assert reproduce(tmp_path, **CHEAP)["error"].notna().all()
    assert "| wdbc | paper | 0 | ZeroDivisionError" in (tmp_path / running.TABLES).read_text(
        "utf-8"
    )


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ({"data": ["iris"]}, "no data set 'iris'"),
        ({"methods": ["lasso"]}, "no method 'lasso'"),
        ({"data": ["wdbc"], "methods": ["100 epochs"]}, "No experiment"),
    ],
)
def test_a_wrong_choice_is_named(tmp_path, choice, message):
    with pytest.raises(ValueError, match=message):
        reproduce(tmp_path / "out", **choice)
    assert not (tmp_path / "out").exists()


def test_tables_and_figures_average_the_seeds_and_state_the_effort():
    shared = {"method": "paper", "holds_out": False, "evaluations": 400, "episodes": 200, "size": 5}
    found = [("wdbc", 0.9), ("wdbc", 0.8), ("colon", 0.7), ("colon", 0.7), ("covertype", 0.6)]
    runs = pd.DataFrame(
        shared | {"data": data, "best": score, "late": score / 2, "R_m": [0, score]}
        for data, score in found
    )
    text = report(runs, quick=False)
    assert "| 0.850 (0.982) | 0.600 (0.8802) | 0.700 (0.947) | 400 × 2; covertype 400 × 1 |" in text
    assert "| 0.425 ± 0.025 | 0.300 |" in text
    panel = plot_learning(runs, "R_m").axes[0]
    assert panel.get_title() == "wdbc (2 seeds)"
    assert_allclose(panel.lines[0].get_xydata(), [[100, 0], [200, 0.85]])
