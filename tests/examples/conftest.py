import runpy
from pathlib import Path
from types import SimpleNamespace

import matplotlib
import pytest
from matplotlib import pyplot

ROOT = Path(__file__).parents[2]


@pytest.fixture
def run_script(tmp_path, monkeypatch):
    """Runs a script of the repository with no screen, and returns its variables."""
    matplotlib.use("agg")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(pyplot, "show", lambda: None)
    yield lambda path, name="__main__": SimpleNamespace(
        **runpy.run_path(str(ROOT / path), None, name)
    )
    pyplot.close("all")
