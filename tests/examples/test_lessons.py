"""Each lesson runs, draws its figure, and shows what it says that it shows."""

from pathlib import Path

import numpy as np
import pytest
from matplotlib import pyplot

from feature_agents import disagreement_update
from feature_env import planted

LESSONS = sorted((Path(__file__).parents[2] / "examples").glob("lesson_*.py"))


@pytest.fixture
def run_lesson(run_script):
    def run(number):
        pyplot.close("all")
        lesson = run_script(LESSONS[number - 1])
        assert pyplot.get_fignums() == [lesson.figure.number]
        lesson.figure.canvas.draw()
        return lesson

    return run


@pytest.mark.parametrize("number", range(1, 7))
def test_a_lesson_opens_as_a_notebook_that_ends_with_an_exercise(number):
    cells = pytest.importorskip("jupytext").read(LESSONS[number - 1]).cells
    assert cells[0].source.startswith(f"# {number}. ")
    assert {cell.cell_type for cell in cells} == {"markdown", "code"}
    assert "## Exercise" in cells[-1].source


def test_the_episode_by_hand_is_the_librarys_update(run_lesson, capsys):
    lesson = run_lesson(1)
    main, guide = np.array([lesson.main, lesson.guide], bool)
    assert lesson.R_t == lesson.R_m - lesson.R_g != 0
    assert 0 < np.sum(main != guide) < 6
    disagreement_update(lesson.q, main, guide, lesson.R_t)
    np.testing.assert_allclose(lesson.new_q, lesson.q, rtol=1e-12)
    printed = capsys.readouterr().out
    assert all(f"Equation {number}" in printed for number in range(1, 6))


def test_agents_learn_with_a_guide_and_not_without(run_lesson):
    lesson = run_lesson(2)
    gain = {name: np.mean(runs[:, -1] - runs[:, 99]) for name, runs in lesson.curves.items()}
    assert gain["paper"] > 0.2
    assert gain["no-guide"] < 0.05
    assert lesson.found["paper"] > lesson.found["no-guide"] + 2


@pytest.mark.slow
def test_disagreement_epsilon_and_alpha_do_what_the_lesson_says(run_lesson):
    who, epsilon, alpha = (
        {setting: results.mean(axis=0) for setting, results in answers.items()}
        for answers in run_lesson(3).trials.values()
    )
    f1, size, late_R_m = range(3)
    assert who["on disagreement"][f1] > who["everyone"][f1] + 0.05
    assert epsilon[0][f1] + 0.1 < min(epsilon[0.5][f1], epsilon[1][f1])
    assert epsilon[1][late_R_m] < epsilon[0.5][late_R_m]
    assert alpha[0.01][f1] > max(alpha[0.001][f1], alpha[1][f1]) + 0.1
    assert alpha[0.001][size] < alpha[0.01][size] < alpha[1][size]


@pytest.mark.slow
def test_the_search_score_flatters_noise_and_the_estimate_does_not(run_lesson):
    results = run_lesson(4).results
    assert min(result.run.history.best_score for result in results) > 0.7
    assert np.mean([result.score for result in results]) == pytest.approx(0.5, abs=0.1)
    assert sum(result.low <= 0.5 <= result.high for result in results) >= len(results) - 1


@pytest.mark.slow
def test_the_random_guide_locks_mistakes_in_and_the_paired_one_repairs_them(run_lesson):
    lesson = run_lesson(5)
    before, random, paired = map(sum, lesson.mistakes.values())
    assert before >= 5
    assert random >= 0.7 * before
    assert paired <= 0.2 * before
    assert lesson.mean_R_t["random guide"] > 0.1
    assert abs(lesson.mean_R_t["paired guide"]) < 0.01
    start, end = np.abs(lesson.runs["random guide"][1][[0, -1]][:, lesson.was_wrong])
    assert end.mean() > start.mean()


@pytest.mark.slow
def test_the_students_agent_beats_random_search(run_lesson):
    lesson = run_lesson(6)
    assert not lesson.board["failed"].any()
    assert lesson.board.loc["CrossEntropy", "iqm"] > lesson.board.loc["random", "high"]
    assert lesson.beats["random"] > 0.5


def test_agents_driven_by_hand_come_to_select_features(run_script, capsys):
    script = run_script("examples/by_hand.py")
    assert script.env.game.evaluations == 2 * script.EPISODES
    chosen = script.env.game.problem.names(script.main_agents.greedy())
    assert 2 <= len(chosen) < 30
    assert capsys.readouterr().out.endswith("\n  ".join(chosen) + "\n")


def test_the_pictures_agents_find_the_planted_features(run_script, tmp_path):
    script = run_script("docs/images/learning.py", name="learning")
    table = planted.needles(500, script.N_FEATURES, script.N_PLANTED)
    chances, R_m = script.learn(table)
    assert table.recovery(chances[-1] > 0.5) > 0.9
    script.draw(table.relevant, chances, R_m).savefig(tmp_path / "learning.png")
    assert (tmp_path / "learning.png").stat().st_size < 150_000
