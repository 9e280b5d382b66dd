from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from feature_agents.cli import selecting


def test_json_holds_the_answer_and_nothing_else(frame, marfs):
    done = marfs("select", "table.csv", "--target", "outcome", "--reward", "linear", "--json")
    held_out = done.json["held_out"]
    assert (done.code, done.json["status"]) == (0, "finished")
    assert {"a", "b"} <= set(done.json["selected"]) < set("abcde")
    assert (done.json["search"]["policy"], done.json["metric"]) == ("paired", "balanced_accuracy")
    assert 0.8 < held_out["low"] <= held_out["score"] <= held_out["high"] <= 1
    assert held_out["all_features"] > 0.9
    assert held_out["no_features"] == pytest.approx(0.5)


def test_the_text_tells_what_was_done_and_found(frame, marfs, quick):
    frame.assign(flat=1).to_csv("table.csv", index=False)
    fields, text = marfs(*quick, "--json").json, marfs(*quick).out
    assert "'flat'" in text
    assert "predict 'outcome' (classification, 2 classes) from 5 columns and 120 rows" in text
    assert "Reward: 'linear'" in text
    assert "do better than no columns" in text
    for name in fields["selected"]:
        assert f"\n  {name} " in text
    for score in ("score", "low", "high", "all_features", "no_features"):
        assert f"{fields['held_out'][score]:.3f}" in text


def test_noise_is_called_no_better_than_none(frame, marfs, quick):
    text = marfs(*quick, "--drop", "a", "b").out
    assert "do no better than no columns at all" in text
    assert "of 3 columns chosen, but no better than none" in text


@pytest.mark.parametrize(
    ("flags", "selected"),
    [
        (["--size", "2"], "ab"),
        (["--max-size", "2"], "ab"),
        (["--size", "3", "--keep", "E"], "abe"),
        (["--size", "2", "--together", "a", "d", "--together", "B", "c"], "abcd"),
    ],
)
def test_flags_shape_the_subset(frame, marfs, quick, flags, selected):
    assert marfs(*quick, *flags, "--json").json["selected"] == list(selected)


def test_weights_decide_which_rows_count(frame, marfs, quick):
    counts = frame.index < 50
    frame["outcome"] = np.where(counts, frame["c"] > 0, frame["d"] > 0)
    frame.assign(weight=counts * 1.0).to_csv("table.csv", index=False)
    assert marfs(*quick, "--size", "1", "--weights", "weight", "--json").json["selected"] == ["c"]
    assert marfs(*quick, "--size", "1", "--drop", "weight", "--json").json["selected"] == ["d"]


def test_row_groups_are_found_and_can_be_turned_off(frame, marfs, quick):
    rng = np.random.default_rng(1)
    visits = frame[:40].assign(outcome=rng.integers(2, size=40), patient_id=range(40))
    visits = visits.loc[visits.index.repeat(6)]
    visits[list("abcde")] += rng.normal(0, 0.01, (240, 5))
    visits.to_csv("table.csv", index=False)
    flags = [*quick, "--reward", "knn", "--episodes", "3", "--json"]
    grouped, leaky = marfs(*flags).json, marfs(*flags, "--group", "none").json
    assert (grouped["data"]["group"], grouped["held_out"]["beats_none"]) == ("patient_id", False)
    assert (leaky["data"]["group"], leaky["held_out"]["beats_none"]) == (None, True)


@pytest.mark.parametrize(
    ("flags", "task", "metric"),
    [
        ([], "classification", "balanced_accuracy"),
        (["--task", "regression"], "regression", "r2"),
        (["--scoring", "neg_mean_absolute_error"], "regression", "neg_mean_absolute_error"),
    ],
)
def test_the_task_follows_the_target_or_the_flags(frame, marfs, quick, flags, task, metric):
    frame.assign(outcome=np.digitize(frame["a"], [-0.5, 0.5])).to_csv("table.csv", index=False)
    fields = marfs(*quick, *flags, "--episodes", "2", "--json").json
    assert (fields["data"]["task"], fields["metric"]) == (task, metric)


def test_the_reduced_table_holds_the_chosen_columns(frame, marfs, quick):
    marfs(*quick, "--size", "2", "--reduced", "small.csv")
    assert pd.read_csv("small.csv").equals(frame[["a", "b", "outcome"]])


def test_names_stay_text_in_the_terminal(frame, marfs, quick):
    names = {"a": "[bold]x[/nothing] :smile:", "b": "\x1b]0;owned\x07\x9b2J\u202e"}
    frame.rename(columns=names).to_parquet("table.parquet")
    flags = ["select", "table.parquet", *quick[2:], "--size", "2"]
    text = marfs(*flags).out
    assert "  [bold]x[/nothing] :smile:" in text
    assert "\\x1b]0;owned\\x07" in text
    assert text.replace("\n", "").isprintable()
    assert marfs(*flags, "--json").out.strip().isprintable()


def test_what_a_policy_prints_stays_out_of_the_json(frame, marfs, quick):
    Path("mine.py").write_text(
        "from feature_agents.floor import AllFeatures\n"
        "class Chatty(AllFeatures):\n"
        "    def ask(self): print('hello')\n"
    )
    done = marfs(*quick, "--policy", "mine.py:Chatty", "--json")
    assert done.json["selected"] == list("abcde")
    assert "hello" in done.err


def test_a_time_budget_ends_the_searches(frame, marfs, quick):
    done = marfs(*quick, "--episodes", "100000000", "--time-budget", "0.2", "--json")
    assert (done.json["status"], done.json["search"]["stopped"]) == ("finished", "time")


def test_reading_counts_toward_the_time_budget():
    assert selecting._search_seconds(60, spent=10) == pytest.approx(40)
    assert selecting._search_seconds(60, spent=100) == pytest.approx(6)


@pytest.mark.parametrize(
    ("flags", "code", "cause"),
    [
        (["--target", "outcom"], 1, "Did you mean 'outcome'?"),
        (["--together", "a", "zz"], 1, "--together 'zz' is not a column"),
        (["--size", "6"], 1, "6 features out of 5"),
        (["--max-size", "1", "--keep", "a", "b"], 1, "keep holds 2"),
        (["--reduced", "./table.csv"], 1, "is the input file"),
        (["--out", "table.csv"], 1, "is a file"),
        (["--out", "table.csv/run"], 1, "Cannot write"),
        (["--policy", "absent.py:Mine"], 1, "absent.py"),
        (["--policy", "papr"], 2, "Did you mean paper"),
        (["--reward", "svm"], 2, "Choose auto, mlp"),
        (["--scoring", "rocauc"], 2, "Did you mean roc_auc"),
        (["--scoring", "r2", "--task", "classification"], 2, "cannot score"),
        (["--episodes", "0"], 2, "--episodes: must be a whole number of at least 1"),
        (["--time-budget", "nan"], 2, "--time-budget: must be"),
        (["--seed", "-1"], 2, "--seed: must be"),
        (["--size", "2", "--max-size", "3"], 2, "not allowed with"),
        (["--out", ""], 2, "--out: is empty"),
        (["--colour"], 2, "--colour"),
    ],
)
def test_a_mistake_gets_one_line_and_changes_nothing(frame, marfs, quick, flags, code, cause):
    before = Path("table.csv").read_bytes()
    done = marfs(*quick, "--json", *flags)
    assert (done.code, done.out, done.err.count("\n")) == (code, "", 1)
    assert cause in done.err
    assert {path.name: path.read_bytes() for path in Path().iterdir()} == {"table.csv": before}


@pytest.mark.slow
def test_a_cluster_gives_the_local_result(frame, marfs, marfs_process, quick, signalling):
    distributed = pytest.importorskip("distributed")
    flags = [*quick, *signalling(), "--json"]
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 2}
    with distributed.LocalCluster(n_workers=1, **options) as cluster:
        remote = marfs_process(*flags, "--scheduler", cluster.scheduler_address)
        assert cluster.scheduler.n_tasks >= 5
    assert remote.stdout == marfs(*flags).out
