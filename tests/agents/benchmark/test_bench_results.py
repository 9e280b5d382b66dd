import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from feature_agents.benchmark import Results, aggregates
from feature_agents.benchmark.plots import plot_by_evaluations, plot_by_size
from feature_agents.benchmark.tables import markdown, markdown_report, terminal_report

TASK = {
    "name": "t",
    "no_features": 0.5,
    "reference": 0.9,
    "planted": True,
    "cost": 0,
    "metric": "r2",
}


def results_of(**scores):
    """Results on one task from each policy's scores, where None is a failure."""

    def run(policy, seed, score):
        failed = {"policy": policy, "task": "t", "seed": seed, "status": "failed", "subset": []}
        if score is None:
            return failed | {"error": "Boom: [red]a|b\x1b"}
        measures = {"score": score, "normalised": (score - 0.5) / 0.4, "recovery": 1, "size": 2}
        curve = [[5, 0.5], [10, score]]
        return failed | measures | {"status": "ok", "subset": [0, 1], "curve": curve}

    runs = [run(p, seed, s) for p, values in scores.items() for seed, s in enumerate(values)]
    return Results("custom", [TASK], runs)


def test_the_interquartile_mean_drops_a_quarter_at_each_end():
    assert aggregates.interquartile_mean(np.array([[-9, 1, 2, 50], [3, 0, 6, 99]])) == 3


def test_the_interval_covers_the_truth_about_as_often_as_it_says():
    rng = np.random.default_rng(0)
    samples = rng.normal(np.linspace(0, 1, 6)[:, None], 0.2, (100, 6, 10))
    intervals = [aggregates.with_interval(aggregates.interquartile_mean, s) for s in samples]
    assert 88 <= sum(low < 0.5 < high for _, low, high in intervals) < 100


def test_seeds_are_drawn_within_tasks_and_one_seed_has_no_interval():
    assert aggregates.with_interval(aggregates.mean, np.array([[0, 0], [1, 1]])) == (0.5, 0.5, 0.5)
    assert results_of(a=[0.7]).to_dict()["leaderboard"][0]["low"] is None


def test_stability():
    assert aggregates.stability([[0, 1], [0, 1], [1, 2]]) == pytest.approx((1 + 1 / 3 + 1 / 3) / 3)
    assert aggregates.stability([[], []]) == 0
    assert np.isnan(aggregates.stability([[0]]))


def test_wins_are_paired_by_seed_and_a_failure_loses():
    beats = results_of(a=[0.6, 0.8, 0.7, 0.1, None], b=[0.5, 0.7, 0.7, None, None]).beats
    assert beats.set_index("policy")["probability"].to_dict() == {"a": 0.8, "b": 0.2}


def test_a_failed_run_counts_as_the_worst():
    results = results_of(shy=[0.9, None, None, None], steady=[0.7] * 4, poor=[0.3, 0.5, 0.6, 0.6])
    board = results.leaderboard.set_index("policy")
    assert board["iqm"].to_dict() == pytest.approx({"steady": 0.5, "poor": 0.125, "shy": -0.5})
    assert board.index.tolist() == ["steady", "poor", "shy"]
    assert board.loc["shy", ["mean", "recovery", "stability", "failed"]].tolist() == pytest.approx(
        [-0.125, 0.25, 0, 3]
    )
    assert results.by_task["score"][0] == pytest.approx((0.9 + 3 * 0.3) / 4)


@given(st.lists(st.floats(0.5, 1), min_size=4, max_size=4), st.sets(st.integers(0, 3)))
def test_failing_never_raises_a_policy(scores, failing):
    fewer = [None if seed in failing else score for seed, score in enumerate(scores)]
    iqm = results_of(whole=scores, failing=fewer).leaderboard.set_index("policy")["iqm"]
    assert iqm["failing"] <= iqm["whole"]


def test_nothing_but_failures_can_still_be_reported():
    results = results_of(**{"[b]$^$": [None, None]})
    assert json.loads(json.dumps(results.to_dict(), allow_nan=False))["leaderboard"][0]["iqm"] == 0
    shown = terminal_report(results)
    assert "[b]$^$" in shown
    assert r"Boom: [red]a|b\x1b" in shown
    assert r"Boom: \[red\]a\|b\\x1b" in markdown_report(results)
    plot_by_size(results).draw_without_rendering()


def test_a_narrow_terminal_loses_nothing():
    results = results_of(a=[0.6, 0.8], b=[0.5, 0.7])
    narrow = terminal_report(results, 50)
    assert max(map(len, narrow.splitlines())) <= 50
    assert set(narrow.split()) >= set(terminal_report(results).split())


def test_markdown():
    frame = pd.DataFrame({"a|b": ["<i>_x_y", None], "n": [0.12345, np.nan]})
    assert markdown(frame) == "| a\\|b | n |\n| --- | --- |\n| \\<i\\>\\_x_y | 0.123 |\n|  |  |\n"


def test_the_plots_show_the_runs():
    results = results_of(a=[0.6, 0.8, None])
    curve = plot_by_evaluations(results).axes[0].lines[-1]
    assert curve.get_xydata().tolist() == [[5, 0.5], [10, 0.7]]
    assert plot_by_size(results).axes[0].lines[-1].get_xydata().tolist() == [[2, 0.6], [2, 0.8]]
