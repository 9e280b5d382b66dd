"""The package as users get it: a wheel, and a git URL, in a new venv outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[1]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run("git", "clone", ROOT, folder / "source")
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", folder, folder / "source")
    return next(folder.glob("*.whl"))


def test_the_wheel_holds_every_module_and_template_and_no_package_named_agents(wheel):
    tracked = run("git", "ls-files", "agents", "feature_env", cwd=ROOT).split()
    expected = {f"feature_{name}" if name.startswith("agents/") else name for name in tracked}
    packed = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
    assert packed == expected


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_main_job_runs_and_writes_its_report(source, wheel, tmp_path):
    venv.create(tmp_path / "venv", with_pip=True)
    scripts = Path(sysconfig.get_path("scripts", "venv", {"base": tmp_path / "venv"}))
    run(
        scripts / "pip",
        "install",
        "--no-compile",
        wheel if source == "wheel" else f"git+{ROOT.as_uri()}",
    )

    environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache")}
    if source == "wheel":
        # Read-only, even for root: a file takes the place of each folder that Numba would write.
        for module in (tmp_path / "venv").glob("**/site-packages/feature_env/**/__init__.py"):
            (module.parent / "__pycache__").touch()
    command = scripts / "marfs", "select", "wdbc", "--out", "run", "--json"
    result = json.loads(run(*command, cwd=tmp_path, env=environment))
    assert result["held_out"]["score"] > 0.93
    assert result["selected"][0] in (tmp_path / "run" / "report.html").read_text("utf-8")
    shutil.rmtree(tmp_path / "venv")
