"""Times `analyze` of 500 workloads and of 64 ranks beside another checkout, and of 8 to 1,024 synthetic ranks."""

import argparse
import gzip
import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

import inputs
import psutil
from terminal import Terminal

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))

from tests.analysis.timeline.torch_runs import rank_run  # noqa: E402


def measure(source, folder, **variables):
    """With an empty cache. Memory is the largest sum over the process and its workers, sampled every 0.1 s."""
    with tempfile.TemporaryDirectory() as cache:
        began, load, peak, ended = time.perf_counter(), os.getloadavg()[0], [0, 0], threading.Event()
        process = psutil.Popen(
            [sys.executable, "-m", "tui", "analyze", "-p", folder],
            cwd=source,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"XDG_CACHE_HOME": cache, "PYTHONPATH": str(source)} | variables,
        )

        def sample():
            while not ended.wait(0.1):
                with suppress(psutil.Error):
                    sizes = [one.memory_info().rss for one in (process, *process.children())]
                    peak[:] = max(peak[0], sum(sizes)), max(peak[1], sizes[0])

        threading.Thread(target=sample, daemon=True).start()
        process.stdout.readline()
        first = time.perf_counter() - began
        lines = 1 + sum(1 for _ in process.stdout)
        _, status, usage = os.wait4(process.pid, 0)
        ended.set()
    if status:
        sys.exit(f"analyze -p {folder} failed in {source}")
    return (
        f"{time.perf_counter() - began:.1f} s, first line {first:.1f} s, CPU {usage.ru_utime + usage.ru_stime:.1f} s, "
        f"{peak[0] / 1e6:,.0f} MB ({peak[1] / 1e6:,.0f} in the main process), {lines:,} lines, load {load:.1f}"
    )


def made_once(folder, fill):
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            (draft := Path(scratch) / "draft").mkdir()
            fill(draft)
            draft.rename(folder)
    return folder.resolve()


def first_rows(checkout, folder, shown, page=None):
    """On the screen: the first recording, and then the first rows of a page across recordings."""
    with tempfile.TemporaryDirectory() as cache, Terminal(checkout, cache, "open", folder) as terminal:
        text = f"{terminal.until(shown).wall_ms / 1000:.1f} s"
        if page:
            terminal.last_paint(0.2)
            terminal.press(f"\x10{page}", 0.2)
            terminal.send("\r")
            text += f"; then {page} {terminal.until('Kernel time').wall_ms / 1000:.1f} s"
        return text


def workloads(args):
    def fill(folder):
        source = next((args.shared / "corpus/counters/rpc37-vcopy").rglob("MI200"))
        for number in range(args.workloads):
            shutil.copytree(source, folder / f"workload-{number:03}" / source.name)

    return made_once(args.inputs / f"workloads-{args.workloads}", fill)


def real_ranks(args):
    """Copies of one real rank, each with a rank number of its own."""

    def fill(folder):
        trace = json.loads(gzip.decompress((args.shared / "corpus/models/recsys/sampled_rank-0.json.gz").read_bytes()))
        for rank in range(args.ranks):
            trace["distributedInfo"] |= {"rank": rank, "world_size": args.ranks}
            (folder / f"rank{rank}.json").write_text(json.dumps(trace))

    return made_once(args.inputs / f"ranks-{args.ranks}", fill)


def synthetic_ranks(args, count):
    def fill(folder):
        for rank in range(count):
            rank_run(rank, count, steps=10).write(folder / f"rank{rank}.json")

    return made_once(args.inputs / f"synthetic-ranks-{count}", fill)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    inputs.add_arguments(parser)
    parser.add_argument("--workloads", type=int, default=500)
    parser.add_argument("--ranks", type=int, default=64)
    parser.add_argument("--growth", type=int, nargs="*", default=[8, 64, 256, 1024], help="numbers of synthetic ranks")
    args = parser.parse_args()
    for name, folder, shown, page in (
        (f"{args.workloads} workloads", workloads(args), "Verdict", None),
        (f"{args.ranks} ranks", real_ranks(args), "Kernels", "Ranks"),
    ):
        if other := args.checkout:
            print(f"{name}, {other}: {measure(other, folder)}; on screen {first_rows(other, folder, shown)}")
        print(f"{name}, on screen: {first_rows(ROOT, folder, shown, page)}", flush=True)
        print(f"{name}, one process: {measure(ROOT, folder, GPUTUI_JOBS='1')}", flush=True)
        print(f"{name}: {measure(ROOT, folder)}", flush=True)
    for count in args.growth:
        print(f"{count:,} synthetic ranks: {measure(ROOT, synthetic_ranks(args, count))}", flush=True)


if __name__ == "__main__":
    main()
