"""Local processes and a real Dask cluster give what one process gives."""

import json
import os
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

import psutil
import pytest

from tests.analysis.timeline.torch_runs import rank_run
from tests.collect.sshd import wait_until
from tests.parallel import work
from tui import api
from tui.cli import main
from tui.core.errors import InputError
from tui.core.progress import PROGRESS
from tui.parallel import cluster, worker
from tui.parallel.task import Task

ROOT = Path(__file__).parents[2]
SQL = "SELECT recording, name, sum_ns, (SELECT max(behind_ns) FROM ranks) FROM kernels ORDER BY ALL"
COMMANDS = [
    ["analyze", "-p", "job"],
    ["analyze", "-p", "job", "--format", "json"],
    ["analyze", "-p", "old", "-p", "job", "--fail-if-slower", "5"],
    ["analyze", "-p", "SAMPLES"],
    ["query", "-p", "job", SQL],
]


@contextmanager
def dask_cluster(folder, workers=2, path=ROOT):
    """Yields its scheduler file. Everything listens on loopback only, and works in a folder of its own."""
    file = folder / "scheduler.json"
    common = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0", "--scheduler-file", file]
    environment = os.environ | {"PYTHONPATH": str(path), "XDG_CACHE_HOME": str(folder), "TMPDIR": str(folder)}
    with ExitStack() as running:

        def start(program, *options):
            command = [sys.executable, "-m", f"distributed.cli.dask_{program}", *common, *options]
            process = running.enter_context(
                subprocess.Popen(command, cwd=folder, env=environment, stderr=subprocess.DEVNULL)
            )
            running.callback(process.kill)

        start("scheduler", "--port", "0")
        for _ in range(workers):
            start("worker", "--nthreads", "1", "--no-nanny")
        wait_until(lambda: file.exists() and file.read_text().endswith("}"), seconds=120)
        with cluster.connected(str(file)) as client:
            if workers:
                client.wait_for_workers(workers, timeout=120)
        yield str(file)


@pytest.fixture(scope="module")
def scheduler(tmp_path_factory):
    with dask_cluster(tmp_path_factory.mktemp("dask")) as file:
        yield json.loads(Path(file).read_text())["address"]


@pytest.fixture
def gputui(tmp_path, monkeypatch, capsys, samples):
    """In a folder with two runs. Rank 3 of `job` is damaged."""
    for rank in range(5):
        rank_run(rank, 5, late=2).write(tmp_path / f"job/rank{rank}.json")
        rank_run(rank, 5, late=None).write(tmp_path / f"old/rank{rank}.json")
    (tmp_path / "job/rank3.json").write_text('{"traceEvents": [{"ph": "X", ')
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GPUTUI_JOBS", "1")

    def run(*words):
        status = main([str(samples if word == "SAMPLES" else word) for word in words])
        return status, *capsys.readouterr()

    return run


@pytest.mark.parametrize("words", COMMANDS, ids=lambda words: " ".join(words)[:40])
def test_every_way_gives_the_same_output(gputui, scheduler, monkeypatch, words):
    expected = status, out, err = gputui(*words)
    assert status == ("--fail-if-slower" in words) and out
    assert "job" not in words or ("skipped job/rank3.json" in err and ("rank4" in out or "4 of 5 ranks" in out))
    assert gputui(*words, "--scheduler", scheduler) == expected
    monkeypatch.setenv("GPUTUI_JOBS", "2")
    before = psutil.Process().children()
    assert gputui(*words) == expected
    assert psutil.Process().children() == before


def test_the_cluster_does_the_work(gputui, scheduler, monkeypatch):
    expected = api.open("old").sql(SQL)
    monkeypatch.setattr("tui.workspace.here", lambda tasks: (pytest.fail("read here") for _ in tasks))
    assert api.open("old", scheduler=scheduler).sql(SQL).equals(expected)


def test_a_script_needs_no_main_guard(gputui, tmp_path):
    script = tmp_path / "script.py"
    script.write_text("from tui import api\nprint(len(api.open('old').sql('FROM ranks')))")
    environment = os.environ | {"GPUTUI_JOBS": "2", "PYTHONPATH": str(ROOT)}
    done = subprocess.run([sys.executable, script], env=environment, capture_output=True, text=True, check=True)
    assert (done.stdout, done.stderr) == ("5\n", "")


def test_a_lost_worker_loses_nothing(tmp_path, monkeypatch):
    with dask_cluster(tmp_path) as file:
        works = [
            *(partial(int, n) for n in range(4)),
            partial(work.die, tmp_path / "died"),
            work.refuse,
            work.pid_after,
        ]
        *results, error, survivor = cluster.on_cluster([Task("", one) for one in works], file)
        assert results == [0, 1, 2, 3, "second try"] and str(error) == "bad: is damaged"
        os.kill(survivor, signal.SIGKILL)
        monkeypatch.setattr(cluster, "WAIT_FOR_WORKERS_S", 0.3)
        with pytest.raises(InputError, match="has had no workers"):
            list(cluster.on_cluster([Task("", int)], file))


@pytest.mark.parametrize("question", ["get_versions", "nthreads"])
def test_a_broken_connection_is_named(scheduler, monkeypatch, question):
    def breaking(*given, **named):
        raise BrokenPipeError

    monkeypatch.setattr(f"distributed.Client.{question}", breaking)
    with pytest.raises(InputError, match="the connection was lost"):
        list(cluster.on_cluster([Task("", int)], scheduler))


def test_an_answer_may_take_many_polls_to_arrive(scheduler, monkeypatch):
    monkeypatch.setattr(cluster, "POLL_S", 0.0005)
    size, polls = 50_000_000, iter(range(10_000))
    token = PROGRESS.set(lambda *_: next(polls, None) is not None or pytest.fail("it never arrives"))
    try:
        (answer,) = cluster.on_cluster([Task("", partial(bytes, size))], scheduler)
    finally:
        PROGRESS.reset(token)
    assert len(answer) == size


def test_a_scheduler_that_dies_in_mid_run(tmp_path):
    with dask_cluster(tmp_path, workers=1) as file:
        with cluster.connected(file) as client:
            pid = client.run_on_scheduler(os.getpid)
        with pytest.raises(InputError, match="the connection was lost"):
            list(cluster.on_cluster([Task("", partial(os.kill, pid, signal.SIGKILL))], file))


def test_a_file_that_workers_cannot_see(scheduler, tmp_path):
    (file := tmp_path / "trace.json").write_text("{}")
    task = Task("", int, [file])
    assert task.sizes
    file.unlink()
    with pytest.raises(InputError, match=f"a worker cannot see {file}; put it on a file system that the workers share"):
        list(cluster.on_cluster([task], scheduler))


def test_another_version_on_the_cluster(gputui, tmp_path):
    (installed := tmp_path / "other/gputui-0.0.1.dist-info").mkdir(parents=True)
    (installed / "METADATA").write_text("Metadata-Version: 2.1\nName: gputui\nVersion: 0.0.1\n")
    with dask_cluster(tmp_path, workers=0, path=tmp_path / "other") as file:
        status, _, err = gputui("analyze", "-p", "job", "--scheduler", file)
    assert status == 2 and err.count("\n") == 1 and "has gputui 0.0.1" in err
    assert "and this is 0.0.1" in worker.answer_on_cluster(b"", {}, "0.0.1", ".")  # a worker that joins later


@pytest.mark.parametrize("command", [["analyze", "-p", "job"], ["query", "-p", "job", "--tables"], ["open", "job"]])
def test_a_scheduler_that_cannot_be_used(gputui, monkeypatch, command):
    def refusal(address):
        status, out, err = gputui(*command, "--scheduler", address)
        assert (status, out, err.count("\n")) == (2, "", 1)
        return err

    monkeypatch.setattr(cluster, "CONNECT_S", 0.3)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        assert "no Dask scheduler answers" in refusal(f"tcp://127.0.0.1:{closed.getsockname()[1]}")
    assert "give tcp://HOST:PORT or a scheduler file" in refusal("absent.json")
    assert "not a usable address or scheduler file" in refusal("job/rank0.json")
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "pip install 'gputui[cluster]'" in refusal("absent.json")
