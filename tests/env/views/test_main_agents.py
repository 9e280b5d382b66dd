import pickle

import numpy as np
import pytest
from scipy.stats import chisquare

from feature_env import main_agents_env


def guide_scores(env, steps=12):
    """With the binary reward, R_g spells out the guide's subset."""
    scores = []
    for _ in range(steps):
        env.reset()
        scores.append(int(env.step(dict.fromkeys(env.agents, 1))[4]["main_0"]["R_g"]))
    return tuple(scores)


@pytest.mark.parametrize("only_on_disagreement", [False, True])
def test_who_is_paid(table, binary, joint, only_on_disagreement):
    env = main_agents_env(*table, binary, 20, only_on_disagreement=only_on_disagreement)
    env.reset(seed=0)
    assert env.agents == ["main_0", "main_1", "main_2", "main_3"]
    while env.agents:
        _, rewards, _, _, infos = env.step(joint([1, 0, 1, 0]))
        R_g = int(infos["main_0"]["R_g"])
        differs = [(5 ^ R_g) >> i & 1 for i in range(4)]
        assert [info["disagree"] for info in infos.values()] == differs
        assert rewards == joint([(5 - R_g) * (d or not only_on_disagreement) for d in differs])


def test_guides_toss_fair_coins(table, binary):
    counts = np.bincount(guide_scores(main_agents_env(*table, binary), 3_200), minlength=16)
    assert chisquare(counts).pvalue > 0.001


def test_guides_follow_the_seed(table, binary):
    env = main_agents_env(*table, binary)
    runs = [env.reset(seed=seed) and guide_scores(env) for seed in (1, 2, 1)]
    assert runs[0] == runs[2] != runs[1]


def test_copies_for_a_vector_environment_draw_their_own_guides_repeatably(table, binary):
    env = main_agents_env(*table, binary)

    def three_copies():
        env.reset(seed=5)
        return [guide_scores(pickle.loads(pickle.dumps(env))) for _ in range(3)]

    copies = three_copies()
    assert len({*copies, guide_scores(env)}) == 4
    assert three_copies() == copies


def test_a_guides_action_is_refused(table, joint):
    env = main_agents_env(*table)
    env.reset()
    with pytest.raises(ValueError, match="no agent 'guide_0'"):
        env.step(joint([1] * 4, [1] * 4))
