"""Runs tasks on the workers of a Dask scheduler."""

from __future__ import annotations

import asyncio
import json
import logging
import time
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import CancelledError, wait
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from tui import __version__
from tui.core.errors import InputError
from tui.core.progress import PROGRESS
from tui.parallel.task import POLL_S, Task
from tui.parallel.worker import answer_on_cluster, packed, unpacked

T = TypeVar("T")

CONNECT_S = 30  # a busy scheduler can take this long to answer
WAIT_FOR_WORKERS_S = 60
_MUST_AGREE = {"gputui": "gputui", "python": "Python", "distributed": "Dask"}


def on_cluster(tasks: Sequence[Task[T]], scheduler: str) -> Generator[T | InputError]:
    """Dask runs a lost worker's tasks again. Closing the generator withdraws those that have not started."""
    progress = PROGRESS.get()
    with connected(scheduler) as client:
        from distributed import KilledWorker

        _wait_for_workers(client, scheduler, partial(progress, 0))
        _check_versions(client, scheduler)
        futures = [
            client.submit(
                answer_on_cluster, packed(task), sizes, __version__, str(Path.cwd()), pure=False, priority=-at
            )
            for at, task in enumerate(tasks)
            for sizes in [{str(file): size for file, size in task.sizes.items()}]
        ]
        for turn, (task, future) in enumerate(zip(tasks, futures, strict=True)):
            try:
                answer = _result(client, future, scheduler, partial(progress, turn / len(tasks)))
            except KilledWorker:
                yield task.out_of_memory()
                continue
            except ImportError:  # it joined after the check
                answer = f"has no gputui {__version__}; install the same version on both"
            if isinstance(answer, str):
                raise InputError(f"--scheduler {scheduler}: a worker {answer}")
            future.release()
            yield unpacked(answer, task)


def check_scheduler(scheduler: str) -> None:
    """Raises InputError if it cannot be used."""
    with connected(scheduler) as client:
        _check_versions(client, scheduler)


@contextmanager
def connected(scheduler: str) -> Iterator[Any]:
    """`scheduler` is an address, or the file that `dask scheduler --scheduler-file` wrote."""
    try:
        import distributed

        from tui.parallel import tls
    except ImportError:
        raise InputError("--scheduler needs Dask: pip install 'gputui[cluster]'") from None
    tls.dask_setup()
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # it would write over the screen
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of versions, which are checked here
            client = distributed.Client(_address(scheduler), timeout=CONNECT_S, set_as_default=False)
    except (OSError, asyncio.TimeoutError):  # which is no OSError in Python 3.10
        raise InputError(f"--scheduler {scheduler}: no Dask scheduler answers there") from None
    except (ValueError, TypeError, KeyError, RuntimeError) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"--scheduler {scheduler}: is not a usable address or scheduler file: {cause}") from None
    try:
        yield client
    finally:
        client.close()


def _address(scheduler: str) -> str:
    if "://" in scheduler or (":" in scheduler and not Path(scheduler).is_file()):
        return scheduler
    try:
        return str(json.loads(Path(scheduler).read_text())["address"])
    except OSError as error:
        raise InputError(
            f"--scheduler {scheduler}: {error.strerror}; give tcp://HOST:PORT or a scheduler file"
        ) from None


def _check_versions(client: Any, scheduler: str) -> None:
    versions = _ask(client, scheduler, partial(client.get_versions, packages=["gputui"]))
    ours, workers = versions["client"]["packages"], [("a worker", one) for one in versions["workers"].values()]
    for name, theirs in [("the scheduler", versions["scheduler"]), *workers]:
        for package, title in _MUST_AGREE.items():
            own, found = (_release(package, side.get(package)) for side in (ours, theirs["packages"]))
            if found != own and found != (own := own or __version__):  # a checkout has no installed version
                has = f"{title} {found}" if found else f"no {title}"
                raise InputError(
                    f"--scheduler {scheduler}: {name} has {has}, and this is {own}; install the same version on both"
                )


def _release(package: str, version: str | None) -> str | None:
    return ".".join(version.split(".")[:2]) if version and package == "python" else version


def _wait_for_workers(client: Any, scheduler: str, still_wanted: Callable[[], None]) -> None:
    deadline = time.monotonic() + WAIT_FOR_WORKERS_S
    while not _ask(client, scheduler, client.nthreads):
        if time.monotonic() > deadline:
            raise InputError(f"--scheduler {scheduler}: has had no workers for {WAIT_FOR_WORKERS_S} s")
        still_wanted()
        time.sleep(4 * POLL_S)


def _ask(client: Any, scheduler: str, question: Callable[[], Any]) -> Any:
    if client.status == "running":
        with suppress(OSError, CancelledError):
            return question()
    raise _lost(scheduler)


def _result(client: Any, future: Any, scheduler: str, still_wanted: Callable[[], None]) -> bytes | str:
    """Dask's own timeout would abort a transfer, and an answer that takes longer than a poll would never arrive."""

    async def fetch() -> Any:
        return await future

    still_wanted()
    fetching = asyncio.run_coroutine_threadsafe(fetch(), client.loop.asyncio_loop)
    try:
        while not wait([fetching], timeout=4 * POLL_S).done:
            still_wanted()
            _wait_for_workers(client, scheduler, still_wanted)
        answer: bytes | str = _ask(client, scheduler, fetching.result)
        return answer
    finally:
        fetching.cancel()


def _lost(scheduler: str) -> InputError:
    return InputError(f"--scheduler {scheduler}: the connection was lost")
