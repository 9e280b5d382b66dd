"""The time of a PettingZoo step, beside bare code that only builds the same dicts.

    python benchmarks/step_overhead.py

The reward is a constant, so the step's time is all overhead: the view's and the game's.
"""

import time
import timeit
from functools import partial

import numpy as np

import feature_env
from feature_env.observations import FIELDS

SIZES = (8, 30, 166, 2_000, 20_000)
REPEATS = 15


class ConstantReward:
    name, max_rows, affordable = "constant", None, 0

    def __call__(self, masks, draw):
        return np.zeros(len(masks))


def bare_step(agents, template, actions):
    """Reads the actions and builds the five dicts. It checks nothing and scores nothing."""
    main, guide = np.array([actions[agent] for agent in agents]).reshape(2, -1)
    flags = (main != guide).astype(float).tolist() * 2
    return (
        dict(zip(agents, template.copy(), strict=False)),
        dict(zip(agents, [0.0] * len(agents), strict=False)),
        dict.fromkeys(agents, False),
        dict.fromkeys(agents, False),
        {
            agent: {"R_m": 0.0, "R_g": 0.0, "R_t": 0.0, "disagree": flag}
            for agent, flag in zip(agents, flags, strict=False)
        },
    )


def microseconds(n_features):
    """The best CPU time of a step and of the bare code, timed in turns."""
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(20, n_features)), np.arange(20) % 2
    env = feature_env.parallel_env(X, y, ConstantReward(), max_cycles=10**9)
    env.reset(seed=0)
    actions = dict(zip(env.agents, rng.integers(2, size=env.num_agents).tolist(), strict=True))
    template = np.zeros((env.num_agents, len(FIELDS)), np.float32)
    calls = partial(env.step, actions), partial(bare_step, env.possible_agents, template, actions)
    number = max(1, 20_000 // (n_features + 10))
    times = [
        [timeit.timeit(call, timer=time.process_time, number=number) for call in calls]
        for _ in range(REPEATS)
    ]
    return np.min(times, axis=0) / number * 1e6


if __name__ == "__main__":
    print("| features | step, µs | bare dicts, µs | ratio |\n| ---: | ---: | ---: | ---: |")
    for size in SIZES:
        step, bare = microseconds(size)
        print(f"| {size:,} | {step:,.0f} | {bare:,.0f} | {step / bare:.2f} |")
