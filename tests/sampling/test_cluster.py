"""Simulating on a real Dask scheduler and worker processes, all on 127.0.0.1."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
from helpers import observed

import oddsmith
from oddsmith.limits import round_progress

HERE = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Cluster:
    def __init__(self, folder):
        self.processes, self.folder = [], folder
        self.scheduler = self.start(
            "scheduler", "--port", "0", "--scheduler-file", file := folder / "at.json"
        )
        deadline = time.monotonic() + 60
        while not (file.exists() and file.read_text().strip().endswith("}")):
            assert time.monotonic() < deadline
            time.sleep(0.05)
        self.address = json.loads(file.read_text())["address"]

    def start(self, *arguments, code=None):
        command = [sys.executable, "-m", "dask", *arguments, *HERE]
        environment = os.environ | ({"PYTHONPATH": str(code)} if code else {})
        self.processes.append(
            subprocess.Popen(command, cwd=self.folder, env=environment, stderr=subprocess.DEVNULL)
        )
        return self.processes[-1]

    def workers(self, count, code=None):
        from distributed import Client

        started = [
            self.start("worker", self.address, "--nthreads", "1", "--no-nanny", code=code)
            for _ in range(count)
        ]
        with Client(self.address) as client:
            client.wait_for_workers(sum(x.poll() is None for x in self.processes[1:]), timeout=60)
        return started


@pytest.fixture
def cluster(tmp_path):
    made = Cluster(tmp_path)
    yield made
    for process in made.processes:
        process.kill()
        process.wait()


@pytest.fixture
def midway():
    """Does something once, when some share of the work is done."""
    token, done_at = round_progress.set(lambda *_: None), []

    def arrange(deed, after=0.2):
        def look(_, done):
            if done > after and not done_at:
                deed()
                done_at.append(done)

        round_progress.set(look)
        return done_at

    yield arrange
    round_progress.reset(token)


@pytest.mark.slow
def test_the_figures_equal_the_local_ones_even_if_a_worker_is_killed(cluster, midway, tmp_path):
    first, _ = cluster.workers(2)
    (file := tmp_path / "game.toml").write_text(
        'round = "x = 6 // (roll(d1000) * roll(d1000) - 1)"\nmeasures = { x = "x" }'
    )
    with pytest.raises(oddsmith.GameError, match=r"game\.toml:1: division by zero"):
        oddsmith.simulate(
            oddsmith.load(file, limits=oddsmith.Limits(steps=10**5)), rounds=1e8, scheduler=cluster.address
        )
    options = {"repeats": 20_000, "seed": 3}
    there = oddsmith.simulate(oddsmith.load("coin-toss", win=2), **options, scheduler=cluster.address)
    assert observed(there) == observed(oddsmith.simulate(oddsmith.load("coin-toss", win=2), **options))
    game = oddsmith.load("gacha", limits=oddsmith.Limits(steps=10**4))
    options = {
        "staking": "labouchere",
        "max_bet": 9,
        "stop": "net > 90",
        "track": "played",
        "repeats": 500,
        "seed": 3,
    }
    there = oddsmith.simulate(game, **options, scheduler=cluster.address)
    assert observed(there) == observed(oddsmith.simulate(game, **options))

    options = {"rounds": 4e8, "seed": 4, "wager": "pass"}
    here, killed_at = oddsmith.simulate("craps", **options), midway(first.kill)
    assert observed(oddsmith.simulate("craps", **options, scheduler=cluster.address)) == observed(here)
    assert (killed_at[0] < 0.9, first.wait() != 0) == (True, True)


@pytest.mark.parametrize("lost", ["scheduler", "worker", "silence"])
@pytest.mark.slow
def test_a_cluster_that_is_lost_leaves_a_partial_answer(cluster, midway, run, monkeypatch, lost):
    monkeypatch.setattr("oddsmith.sampling.clusters._SECONDS_FOR_A_WORKER", 0.5)
    monkeypatch.setattr("oddsmith.sampling.clusters._SECONDS_TO_ANSWER", 1)
    if lost == "silence" and os.name == "nt":
        pytest.skip("Windows has no SIGSTOP")
    (worker,) = cluster.workers(1)
    losses = {
        "scheduler": cluster.scheduler.kill,
        "worker": worker.kill,
        "silence": lambda: cluster.scheduler.send_signal(signal.SIGSTOP),
    }
    midway(losses[lost], after=0)
    result = run("simulate", "die-stall", "--rounds", "1e14", "--scheduler", cluster.address, "--json")
    found = json.loads(result.out)
    assert (result.status, found["partial"], found["rounds_played"] > 0) == (2, True, True)
    assert cluster.address in found["warnings"][0]


def test_a_worker_with_other_code_is_refused_whenever_it_joins(cluster, midway, run, tmp_path):
    """The first stranger has our version number and one more line. The second lacks what we call."""
    edited, older = (tmp_path / name / "oddsmith" for name in ("edited", "older"))
    shutil.copytree(Path(oddsmith.__file__).parent, edited)
    with (edited / "compiler/runtime/randomness.py").open("a") as file:
        file.write("BLOCK = 512\n")
    (older / "sampling").mkdir(parents=True)
    for name in ("__init__.py", "sampling/clusters.py"):
        (older / name).touch()
    request = ("simulate", "die-stall", "--rounds", "1e14", "--scheduler", cluster.address, "--json")
    cluster.workers(1)
    midway(lambda: cluster.workers(1, code=edited.parent), after=0)
    found = json.loads((result := run(*request)).out)
    assert (result.status, found["partial"], "another version" in found["warnings"][0]) == (2, True, True)

    cluster.workers(1, code=older.parent)
    result = run(*request)
    assert (result.status, result.out, "another version" in result.err) == (2, "", True)
    assert result.err.count("tcp://") == 3  # The scheduler, and both strangers.


def test_a_scheduler_with_no_workers_says_so(cluster, run, monkeypatch):
    monkeypatch.setattr("oddsmith.sampling.clusters._SECONDS_FOR_A_WORKER", 0.5)
    result = run("simulate", "die-stall", "--scheduler", cluster.address)
    assert (result.status, "has no workers" in result.err) == (2, True)


def test_a_scheduler_that_connects_and_says_nothing_is_given_up():
    """In a process of its own, since Dask goes on waiting in the background."""
    script = "import oddsmith.sampling.clusters as c; c._SECONDS_TO_CONNECT = c._SECONDS_TO_ANSWER = 0.5\n"
    with socket.create_server(("127.0.0.1", 0)) as silent:
        request = ["simulate", "die-stall", "--scheduler", f"tcp://127.0.0.1:{silent.getsockname()[1]}"]
        command = [sys.executable, "-c", script + "import oddsmith.__main__", *request]
        done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert (done.returncode, "it does not answer" in done.stderr) == (2, True)


def test_an_unreachable_scheduler_says_so(run, monkeypatch):
    monkeypatch.setattr("oddsmith.sampling.clusters._SECONDS_TO_CONNECT", 0.5)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        result = run("simulate", "die-stall", "--scheduler", f"tcp://127.0.0.1:{silent.getsockname()[1]}")
    assert (result.status, "cannot reach a Dask scheduler" in result.err) == (2, True)


def test_without_dask(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    result = run("simulate", "die-stall", "--scheduler", "tcp://127.0.0.1:8786")
    assert (result.status, "cluster" in result.err) == (2, True)
