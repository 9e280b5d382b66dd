import errno
import os
import signal
from pathlib import Path

import pytest

from feature_agents.cli import out_folder
from feature_agents.report import load_result
from feature_env import Game


def contents(folder="run"):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.fixture
def saving(frame, quick, monkeypatch):
    """The arguments of a selection into the folder `run`, with a page that is quick to make."""
    monkeypatch.setattr(out_folder, "write_report", lambda result, path: path.write_text("page"))
    return [*quick, "--episodes", "8", "--out", "run", "--json"]


def assert_refused(marfs, arguments, reason):
    before = contents()
    done = marfs(*arguments)
    assert (done.code, done.out, done.err.count("\n")) == (1, "", 1)
    assert reason in done.err
    assert contents() == before


def test_the_folder_holds_the_result_and_the_report(frame, marfs, quick):
    printed = marfs(*quick, "--out", "deep/run", "--json").json
    result = load_result("deep/run")
    assert result.selected == printed["selected"]
    assert result.held_out.score == printed["held_out"]["score"]
    assert f"{result.held_out.score:.3f}" in Path("deep/run/report.html").read_text("utf-8")


def test_the_same_command_scores_nothing_twice(marfs, saving, monkeypatch):
    first = marfs(*saving, "--time-budget", "600")
    monkeypatch.setattr(Game, "evaluate", pytest.fail)
    assert marfs(*saving, "--time-budget", "600", "--jobs", "1").json == first.json


def test_another_run_is_refused(frame, marfs, saving):
    marfs(*saving)
    assert_refused(marfs, [*saving, "--seed", "3"], "holds another run (--seed 0, not 3)")
    assert_refused(marfs, [*saving, "--size", "2"], "(--size unset, not 2)")
    frame.assign(e=frame["e"].shift(1)).to_csv("table.csv", index=False)
    assert_refused(marfs, saving, "holds another run (on other data)")
    Path("run/run.json").unlink()
    assert_refused(marfs, saving, "is from another run")


def test_a_damaged_file_is_refused(marfs, saving):
    marfs(*saving)
    last_search = max(Path("run").rglob("search-*.json"), key=os.path.getmtime)
    for path in (Path("run/run.json"), Path("run/result.json"), last_search):
        whole = path.read_bytes()
        for damaged in (b"", whole[:-20], b"[]", whole.replace(b"8", b"9")):
            path.write_bytes(damaged)
            assert_refused(marfs, saving, f"{path.name} is damaged")
        path.write_bytes(whole.replace(b'"version": 1', b'"version": 2'))
        assert_refused(marfs, saving, "format version 2")
        path.write_bytes(whole)


def test_the_users_files_are_never_overwritten(marfs, saving):
    Path("run").mkdir()
    Path("run/report.html").write_text("my own page")
    assert_refused(marfs, saving, "report.html is from another run")
    Path("run/report.html").rename("run/mine.html")
    assert marfs(*saving).code == 0
    Path("run/report.html").unlink()
    os.link("table.csv", "run/report.html")
    assert_refused(marfs, saving, "report.html is the input table")


def test_a_failed_start_does_not_block_the_corrected_command(marfs, saving):
    Path("mine.py").write_text("class Broken:\n    def __init__(self, problem, rng): 1 / 0\n")
    assert "ZeroDivisionError" in marfs(*saving, "--policy", "mine.py:Broken").err
    assert marfs(*saving).code == 0


def test_a_full_disk_at_the_end_still_shows_the_answer(marfs, saving, monkeypatch):
    first, before = marfs(*saving), contents()

    def no_space(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", no_space)
    done = marfs(*saving)
    assert (done.code, done.json) == (1, first.json)
    assert done.err.endswith("result.json: No space left on device.\n")
    assert contents() == before


@pytest.mark.parametrize(("after", "episodes"), [(5, 4), (20, 8)])  # in the search; in a fold
def test_ctrl_c_prints_the_answer_so_far_and_resumes(marfs, saving, signalling, after, episodes):
    cut = marfs(*saving, *signalling("SIGINT", after), "--reduced", "small.csv")
    assert (cut.code, cut.json["status"], cut.json["held_out"]) == (130, "unfinished", None)
    assert cut.json["search"]["episodes"] == episodes
    assert cut.json["selected"] == load_result("run").selected != []
    assert not Path("small.csv").exists()
    assert marfs(*saving, *signalling()).json == marfs(*saving, *signalling(), "--out", "new").json


def test_ctrl_c_never_replaces_a_finished_result(marfs, saving, signalling):
    marfs(*saving, *signalling())
    before = contents()
    cut = marfs(*saving[:-1], *signalling("SIGINT", 3))
    assert "Unfinished: " in cut.out
    assert contents() == before


@pytest.mark.slow
def test_a_killed_run_resumes_to_the_same_bytes(frame, marfs, marfs_process, quick, signalling):
    flags = [*quick, "--episodes", "200", "--out"]
    for episodes in (150, 730):
        killed = marfs_process(*flags, "run", *signalling("SIGKILL", episodes))
        assert killed.returncode == -signal.SIGKILL
    assert len(list(Path("run").rglob("search-*.json"))) == 4
    assert marfs_process(*flags, "run", *signalling()).returncode == 0
    marfs(*flags, "whole", *signalling())
    for name in ("result.json", "report.html"):
        assert Path("run", name).read_bytes() == Path("whole", name).read_bytes()
