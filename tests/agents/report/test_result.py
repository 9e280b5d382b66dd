import json
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure

from feature_agents.history import History
from feature_agents.paper import EveryoneLearnsPolicy, NoGuidePolicy, PaperPolicy
from feature_agents.report import load_result, plots, save_result, words
from feature_agents.report.episodes import make_curves, make_replay


def one_episode(masks, scores):
    history = History(4)
    history.record(np.array(masks, bool), np.array(scores), guided=len(masks) == 2)
    return history


def axes():
    return Figure().subplots()


@pytest.mark.parametrize("policy", ["paper", "no-guide", "all"])
def test_a_result_survives_as_strict_json(make_result, tmp_path, policy):
    result = make_result(policy=policy, all_features=np.nan, scores_by_size=[0.7, 0.8, np.nan])
    save_result(result, tmp_path / "result.json")
    json.loads((tmp_path / "result.json").read_text(), parse_constant=pytest.fail)
    assert load_result(tmp_path) == result


def test_version_1_stays_readable():
    result = load_result(Path(__file__).with_name("result_v1.json"))
    assert result.selected == ["a", "b"]
    assert (result.held_out.no_features, result.data.rows) == (0.5, 120)
    assert [frame.episode for frame in result.replay.frames] == [1, 2, 3]
    assert words.headline(result) == "2 of 3 columns chosen"


@pytest.mark.parametrize(
    ("scores", "said"),
    [
        ({}, "is within the uncertainty"),
        ({"all_features": 0.95}, "but worse than all"),
        ({"all_features": 0.84}, "and better than all"),
        ({"all_features": np.nan}, "failed on all"),
        ({"low": 0.5}, "no better than no columns"),
        ({"scored": False}, "not been scored"),
    ],
)
def test_the_verdict_follows_the_interval(make_result, scores, said):
    assert said in words.verdict(make_result(**scores))


@pytest.mark.parametrize(
    ("policy", "masks", "scores", "lessons"),
    [
        (PaperPolicy, [[1, 1, 0, 0], [1, 0, 1, 0]], [0.9, 0.6], ".+-."),
        (PaperPolicy, [[1, 1, 0, 0], [1, 0, 1, 0]], [0.6, 0.9], ".-+."),
        (PaperPolicy, [[1, 1, 0, 0], [1, 0, 1, 0]], [0.6, 0.6], "...."),
        (EveryoneLearnsPolicy, [[1, 1, 0, 0], [1, 0, 1, 0]], [0.6, 0.9], "--++"),
        (NoGuidePolicy, [[1, 1, 0, 0]], [0.6], "++--"),
    ],
)
def test_the_replay_shows_what_the_agents_really_learned(policy, masks, scores, lessons):
    (frame,) = make_replay(one_episode(masks, scores), np.arange(4), policy).frames
    assert (frame.main, frame.lessons, frame.learners) == ("1100", lessons, 4 - lessons.count("."))

    player = policy(type("Problem", (), {"n_features": 4}), np.random.default_rng(0))
    before = player.main.q @ [-1, 1]
    player.tell(np.array(masks, bool), np.array(scores))
    moved = np.sign(player.main.q @ [-1, 1] - before).astype(int)
    assert "".join("-.+"[step + 1] for step in moved) == lessons


def test_the_replay_follows_the_ranking_and_claims_no_unknown_rule():
    (frame,) = make_replay(one_episode([[1, 0, 0, 0]], [0.5]), np.array([3, 0, 1, 2]), None).frames
    assert (frame.main, frame.guide, frame.lessons, frame.learners) == ("0100", "", "....", None)


def test_curves_are_means_of_stretches():
    history = History(2)
    for episode in range(101):
        history.record(np.ones((1, 2), bool), np.array([float(episode)]), np.nan)
    curves = make_curves(history)
    assert (curves.episode[:2], curves.R_m[:2]) == ([3, 6], [1, 4])
    assert (curves.episode[-1], curves.R_m[-1], curves.R_g[-1]) == (101, 99.5, None)


def test_the_plots_draw_the_results_numbers(make_result):
    result = make_result()
    assert list(plots.plot_scores(result, axes()).lines[0].get_xdata()) == [0.85, 0.94]
    assert list(plots.plot_score_by_size(result, axes()).lines[0].get_ydata()) == [0.7, 0.8, 0.91]
    assert list(plots.plot_subset_size(result, axes()).lines[0].get_ydata()) == result.curves.size
    main, guide = plots.plot_learning(result, axes()).lines
    assert [list(main.get_ydata()), list(guide.get_ydata())] == [
        result.curves.R_m,
        result.curves.R_g,
    ]
    ax, best = plots.plot_features(result, axes(), top=4), result.features[:4]
    assert [bar.get_width() for bar in ax.patches] == [feature.probability for feature in best]
    assert [label.get_text() for label in ax.get_yticklabels()] == [f.name for f in best]


def test_a_plot_with_nothing_to_draw_says_so(make_result):
    result = make_result(policy="all", scored=False)
    with pytest.raises(ValueError, match="played no episodes"):
        plots.plot_learning(result, axes())
    with pytest.raises(ValueError, match="not been scored"):
        plots.plot_scores(result, axes())
