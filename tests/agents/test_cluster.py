import json
import logging
import os
import signal
import socket
import sys
import time
from dataclasses import replace

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from feature_agents import Budget, Settings, cluster, search
from feature_agents.benchmark import Task, benchmark
from feature_agents.benchmark.jobs import WORKER_DIED, Job, run_jobs
from feature_agents.cli import main
from feature_env import Problem, planted

TABLE = planted.needles(200, 12, 2)
TASK = Task("small", TABLE, evaluations=40, max_features=3)
POLICY = """
import time
from feature_agents.floor import RandomSearch

class Mine(RandomSearch):
    def ask(self):
        time.sleep(0.01)
        return super().ask()
"""


@pytest.fixture(scope="module")
def shared_client():
    distributed = pytest.importorskip("distributed")
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            # Even with no dashboard, the scheduler serves its health pages.
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            silence_logs=logging.CRITICAL,
        ) as local,
        distributed.Client(local) as client,
    ):
        yield client


@pytest.fixture
def client(shared_client):
    shared_client.wait_for_workers(2)
    return shared_client


@pytest.fixture
def problems_sent(monkeypatch):
    """Grows by one each time that this process pickles or copies all the rows of `TABLE`."""
    sent = []

    def state(problem):
        if problem.n_rows == 200 and "pickle" in sys._getframe(1).f_code.co_filename:
            sent.append(problem)
        return vars(problem)

    monkeypatch.setattr(Problem, "__getstate__", state, raising=False)
    return sent


def kill_a_worker(client):
    os.kill(min(client.run(os.getpid).values()), signal.SIGKILL)


def tasks_run(client):
    return client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks)


def here():
    return joblib.parallel_config(backend="sequential")


def untimed(runs):
    return [{name: value for name, value in run.items() if "seconds" not in name} for run in runs]


def test_no_scheduler_changes_nothing():
    with here(), cluster.connect(None):
        assert joblib.Parallel(2)([joblib.delayed(os.getpid)()]) == [os.getpid()]


def test_without_dask_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(ValueError, match=r"\[cluster\]"), cluster.connect("tcp://127.0.0.1:1"):
        pass


@pytest.mark.slow
def test_an_address_with_no_scheduler_gets_one_line(monkeypatch, capfd):
    pytest.importorskip("distributed")
    monkeypatch.setattr(cluster.connecting, "CONNECT_SECONDS", 0.3)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        assert main(["bench", "--scheduler", f"tcp://127.0.0.1:{deaf.getsockname()[1]}"]) == 1
    (line,) = capfd.readouterr().err.splitlines()
    assert "Cannot reach a Dask scheduler" in line


@pytest.mark.slow
def test_the_commands_give_the_local_results(client, tmp_path, capfd):
    def output(*words):
        assert main([*words, "--json"]) == 0
        return json.loads(capfd.readouterr().out)

    bench = ["bench", "--task", "copies-v1", "--policy", "random", "--evaluations", "20"]
    pd.DataFrame(TABLE.X).add_prefix("x").assign(y=TABLE.y).to_csv(tmp_path / "t.csv", index=False)
    select = ["select", str(tmp_path / "t.csv"), "--target", "y", "--reward", "linear"]
    select += ["--policy", "random", "--episodes", "10", "--seed", "0"]
    with here():
        local = output(*bench), output(*select)

    there, before = ["--scheduler", client.scheduler.address], tasks_run(client)
    assert untimed(output(*bench, *there)["runs"]) == untimed(local[0]["runs"])
    assert tasks_run(client) == before + 3
    selected = output(*select, *there)
    assert all(selected[key] == local[1][key] for key in ("selected", "held_out"))
    assert tasks_run(client) > before + 4


@pytest.mark.slow
def test_a_problem_stays_on_the_workers_while_a_task_needs_it(client):
    def count_rows(problem):
        return problem.n_rows

    parts = (TABLE.problem().take(np.arange(n)) for n in range(10, 18))
    with cluster.connect(client):
        sizes = joblib.Parallel()(joblib.delayed(count_rows)(part) for part in parts)
    assert sizes == list(range(10, 18))


@pytest.mark.slow
def test_a_benchmark_survives_a_killed_worker(client, tmp_path, monkeypatch, problems_sent):
    monkeypatch.setattr(sys, "path", [*sys.path])
    (file := tmp_path / "mine.py").write_text(POLICY)
    with here():
        local = benchmark(f"{file}:Mine", [TASK], seeds=6)

    def watch(done, total):
        file.unlink(missing_ok=True)  # the workers must not need our disk
        if done == 1:
            kill_a_worker(client)

    with joblib.parallel_config(backend="dask"):
        remote = benchmark(f"{file}:Mine", [TASK], seeds=6, watch=watch)
    assert untimed(remote.runs) == untimed(local.runs)
    assert {run["status"] for run in remote.runs} == {"ok"}
    assert len(problems_sent) == 1
    plugins = client.run(lambda dask_worker: list(dask_worker.plugins))
    assert "marfs" not in str(plugins)


@pytest.mark.slow
def test_a_slow_estimator_survives_a_killed_worker(client, problems_sent):
    class Slow(LogisticRegression):
        def fit(self, X, y):
            time.sleep(0.03)
            return super().fit(X, y)

    settings = Settings("random", Slow(), budget=Budget(episodes=8))
    local, before = search(TABLE.problem(), replace(settings, n_jobs=1)), tasks_run(client)

    def watch(policy, history, budget):
        if len(history) == 4:
            kill_a_worker(client)

    with cluster.connect(client):
        remote = search(TABLE.problem(), settings, watch=watch)
    assert np.array_equal(remote.history.scores, local.history.scores)
    assert tasks_run(client) >= before + 14
    assert len(problems_sent) == 1


@pytest.mark.slow
def test_a_job_that_kills_every_worker_fails_alone(client, monkeypatch):
    def work(i):
        return {"i": i} if i else os._exit(1)

    monkeypatch.setattr(client.cluster.scheduler, "allowed_failures", 0)  # fewer restarts
    with cluster.connect(client):
        records = run_jobs([Job({"i": i}, work, (i,)) for i in range(3)])
    assert [record.get("error") or record["i"] for record in records] == [WORKER_DIED, 1, 2]
