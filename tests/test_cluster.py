"""Simulating on a real Dask scheduler and worker processes, all on 127.0.0.1."""

import json
import socket
import subprocess
import sys
import time

import pytest
from helpers import observed

import oddsmith
from oddsmith.limits import onlooker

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

    def start(self, *arguments):
        command = [sys.executable, "-m", "dask", *arguments, *HERE]
        self.processes.append(subprocess.Popen(command, cwd=self.folder, stderr=subprocess.DEVNULL))
        return self.processes[-1]

    def workers(self, count):
        from distributed import Client

        started = [self.start("worker", self.address, "--nthreads", "1", "--no-nanny") for _ in range(count)]
        with Client(self.address) as client:
            client.wait_for_workers(count, timeout=60)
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
    """Kills a process once, when some share of the work is done."""
    token, killed_at = onlooker.set(lambda *_: None), []

    def kill(process, after=0.2):
        def look(_, done):
            if done > after and not killed_at:
                process.kill()
                killed_at.append(done)

        onlooker.set(look)
        return killed_at

    yield kill
    onlooker.reset(token)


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

    options = {"rounds": 4e7, "seed": 4, "wager": "pass"}
    here, killed_at = oddsmith.simulate("craps", **options), midway(first)
    assert observed(oddsmith.simulate("craps", **options, scheduler=cluster.address)) == observed(here)
    assert (killed_at[0] < 0.9, first.wait() != 0) == (True, True)


@pytest.mark.parametrize("lost", ["scheduler", "worker"])
def test_a_cluster_that_is_lost_leaves_a_partial_answer(cluster, midway, run, monkeypatch, lost):
    monkeypatch.setattr("oddsmith.sampling.clusters._SECONDS_FOR_A_WORKER", 0.5)
    (worker,) = cluster.workers(1)
    midway(worker if lost == "worker" else cluster.scheduler, after=0)
    result = run("simulate", "die-stall", "--rounds", "1e14", "--scheduler", cluster.address, "--json")
    found = json.loads(result.out)
    assert (result.status, found["partial"], found["rounds_played"] > 0) == (2, True, True)
    assert cluster.address in found["warnings"][0]


def test_a_scheduler_with_no_workers_says_so(cluster, run, monkeypatch):
    monkeypatch.setattr("oddsmith.sampling.clusters._SECONDS_FOR_A_WORKER", 0.5)
    result = run("simulate", "die-stall", "--scheduler", cluster.address)
    assert (result.status, "has no workers" in result.err) == (2, True)


def test_an_unreachable_scheduler_says_so(run):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        result = run("simulate", "die-stall", "--scheduler", f"tcp://127.0.0.1:{silent.getsockname()[1]}")
    assert (result.status, "cannot reach a Dask scheduler" in result.err) == (2, True)


def test_without_dask(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    result = run("simulate", "die-stall", "--scheduler", "tcp://127.0.0.1:8786")
    assert (result.status, "cluster" in result.err) == (2, True)
