import pickle

import gymnasium
import matplotlib
import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgb
from pettingzoo import test as conformance

from feature_env import aec_env, parallel_env, single_env
from feature_env.picture import COLOURS, as_pixels
from feature_env.render import Scene, as_text


@pytest.fixture(autouse=True)
def no_screen():
    matplotlib.use("agg")


def quarter_and_half(n_features):
    """Main has the first quarter of the features, and the guide the first half."""
    masks = np.arange(n_features) < np.array([[n_features / 4], [n_features / 2]])
    return Scene(masks, [0.75, 0.5], 3), [f"x{i}" for i in range(n_features)]


def test_passes_pettingzoos_render_test(table):
    conformance.render_test(lambda **options: aec_env(*table, max_cycles=4, **options))


def test_text_of_eight_features():
    assert as_text(*quarter_and_half(8)).splitlines() == [
        "step 3",
        "feature  0  1  2  3  4  5  6  7",
        "main     #  #  .  .  .  .  .  .    2  R_m = 0.750",
        "guide    #  #  #  #  .  .  .  .    4  R_g = 0.500",
        "disagree .  .  #  #  .  .  .  .    2  R_t = +0.250",
        "main has x0, x1",
    ]


@pytest.mark.parametrize("n_features", [1, 20, 21, 60, 61, 2_000, 20_000])
def test_text_fits_a_terminal(n_features):
    lines = as_text(*quarter_and_half(n_features)).splitlines()
    assert len(lines) <= 7
    assert max(map(len, lines)) < 100


def test_text_shows_one_feature_among_two_thousand():
    masks = np.arange(2_000) == np.array([[1_999], [-1]])
    main, guide = as_text(Scene(masks, [1, 0], 1), ["x"] * 2_000).splitlines()[2:4]
    assert main.split()[1] == "." * 58 + "1"
    assert guide.split()[1] == "." * 59


@pytest.mark.parametrize("n_features", [8, 2_000])
def test_each_rows_colour_covers_its_share_of_the_picture(n_features):
    pixels = as_pixels(*quarter_and_half(n_features))
    colours = np.round(255 * np.array([to_rgb(colour) for colour in COLOURS.values()]))
    main, guide, disagree = ((pixels == colour).all(axis=2).sum() for colour in colours)
    assert guide / main == pytest.approx(2, rel=0.1)
    assert disagree / main == pytest.approx(1, rel=0.1)
    assert main / (n_features / 4) > 36  # pixels a feature
    assert max(pixels.shape) < 1_000


def test_names_stay_text():
    scene, names = Scene(np.ones((2, 2), bool), [1, 1], 1), ["\x1b[2Ja\nb", r"$\nonsense{$"]
    assert as_text(scene, names).endswith("main has \\x1b[2Ja\\nb, $\\nonsense{$\n")
    assert as_pixels(scene, names).dtype == np.uint8


def test_human_mode_prints_each_step_where_there_is_no_screen(table, binary, capsys):
    env = single_env(*table, binary, render_mode="human")
    env.reset()
    env.step([1, 1, 0, 0])
    printed = capsys.readouterr().out
    assert "R_m = 3.000" in printed
    assert "guide" not in printed


def test_human_mode_keeps_one_window_until_it_is_closed(table, monkeypatch, capsys):
    monkeypatch.setattr(FigureCanvasAgg, "required_interactive_framework", "stand-in")
    monkeypatch.setattr(pyplot.Figure, "show", lambda figure: None)
    before = pyplot.get_fignums()
    env = single_env(*table, render_mode="human")
    env.reset()
    env.step([1, 1, 0, 0])
    env.step([1, 0, 0, 0])
    pickle.loads(pickle.dumps(env))
    assert len(pyplot.get_fignums()) == len(before) + 1
    assert pyplot.gcf().get_suptitle() == "step 2"
    env.close()
    assert pyplot.get_fignums() == before
    assert capsys.readouterr().out == ""


def test_gymnasium_collects_frames(table):
    name = "feature_env/FeatureSelection-v0"
    env = gymnasium.make(name, X=table[0], y=table[1], render_mode="rgb_array_list")
    env.reset()
    env.step([1, 0, 0, 0])
    before, after = env.render()
    assert before.shape == after.shape
    assert (before != after).any()


def test_rendering_without_a_mode_warns(table):
    with pytest.warns(UserWarning, match="render_mode"):
        assert parallel_env(*table).render() is None
