import joblib
import pytest

from feature_agents.benchmark import Task
from feature_env import planted


@pytest.fixture
def in_process():
    """Run jobs here, and not in worker processes."""
    with joblib.parallel_config(backend="sequential"):
        yield


@pytest.fixture(scope="session")
def task():
    return Task("small", planted.needles(300, 12, 2), evaluations=64, max_features=3)


@pytest.fixture
def no_plots(monkeypatch):
    """Plots take longer than a small benchmark's runs."""

    class Blank:
        def __init__(self, results):
            pass

        def savefig(self, stream, format):
            pass

    for name in ("plot_by_evaluations", "plot_by_size"):
        monkeypatch.setattr(f"feature_agents.benchmark.plots.{name}", Blank)
