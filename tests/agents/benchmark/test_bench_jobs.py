import os
import sys
import time

import pytest

from feature_agents.benchmark.jobs import WORKER_DIED, Job, run_jobs


def jobs_of(function, n):
    return [Job({"i": i}, function, (i,)) for i in range(n)]


def test_failures_are_recorded_and_the_rest_go_on(in_process):
    calls = [lambda: 1 / 0, lambda: sys.exit(3), lambda: {"x": object()}, lambda: {"x": (1, 2)}]
    records = run_jobs(jobs_of(lambda i: calls[i](), 4))
    assert records[0]["error"] == "ZeroDivisionError: division by zero"
    assert "1 / 0" in records[0]["traceback"]
    assert records[1]["error"] == "SystemExit: 3"
    assert "not JSON serializable" in records[2]["error"]
    assert records[3] == {"x": [1, 2]}


def test_a_resume_runs_only_what_has_not_succeeded(in_process, tmp_path):
    calls, progress = [], []

    def work(i):
        calls.append(i)
        if len(calls) in (2, 4):
            raise MemoryError if i == 1 else KeyboardInterrupt
        return {"square": i * i}

    with pytest.raises(KeyboardInterrupt):
        run_jobs(jobs_of(work, 5), folder=tmp_path)
    records = run_jobs(jobs_of(work, 5), folder=tmp_path, watch=lambda *now: progress.append(now))
    assert calls == [0, 1, 2, 3, 1, 3, 4]
    assert [record["square"] for record in records] == [0, 1, 4, 9, 16]
    assert progress == [(2, 5), (3, 5), (4, 5), (5, 5)]


@pytest.mark.parametrize("text", ["{", "[]", '{"format": "marfs job", "version": 1}'])
def test_a_damaged_result_is_refused_and_left(in_process, tmp_path, text):
    jobs = jobs_of(lambda i: {}, 1)
    path = tmp_path / jobs[0].file_name
    path.write_text(text)
    with pytest.raises(ValueError, match="damaged"):
        run_jobs(jobs, folder=tmp_path)
    assert path.read_text() == text


@pytest.mark.slow
def test_only_the_job_that_kills_its_worker_fails():
    def work(i):
        if i == 1:
            os._exit(1)
        time.sleep(0.2)
        return {"pid": os.getpid()}

    records = run_jobs(jobs_of(work, 3), n_jobs=2)
    assert [record.get("error") for record in records] == [None, WORKER_DIED, None]
    assert run_jobs(jobs_of(work, 1), n_jobs=1)[0]["pid"] != os.getpid()
