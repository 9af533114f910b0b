"""Times loading and analysing large synthetic timelines, beside a floor, TraceLens or another checkout of gputui.

Each figure is the CPU time and peak memory of a whole process under a cap of 4 GB, the least of `--runs`.
"""

import argparse
import gzip
import os
import resource
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import synthetic_traces

HERE = Path(__file__).resolve().parent
CAP_BYTES = 4 << 30
LOAD = """
import sys, pathlib
from tui.data.recording import ReadOptions
try:
    from tui.kinds import discover
except ImportError:  # the first release
    from tui.data.discovery import discover
discover(pathlib.Path(sys.argv[1]))[0].read(ReadOptions())
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self):
        return f"{self.seconds:.2f} s, {self.megabytes:,.0f} MB"


class Bench:
    def __init__(self, args, folder):
        self.args, self.folder, self.cache = args, folder, folder / "cache"

    def run(self, *command, checkout=HERE.parent, cold=True, status=0, cap=CAP_BYTES, **variables):
        costs = []
        for _ in range(self.args.runs):
            if cold:
                shutil.rmtree(self.cache, ignore_errors=True)
            process = subprocess.Popen(
                command,
                cwd=checkout,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env=os.environ | {"XDG_CACHE_HOME": str(self.cache), "OPENBLAS_NUM_THREADS": "1"} | variables,
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (cap, cap)),
            )
            _, ended, usage = os.wait4(process.pid, 0)
            if os.waitstatus_to_exitcode(ended) != status:
                sys.exit(f"{shlex.join(map(str, command))} failed")
            costs.append(Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024))
        return min(costs)

    def load(self, path, **options):
        return self.run(sys.executable, "-c", LOAD, path, **options)

    def analyze(self, path, *flags, **options):
        return self.run(sys.executable, "-m", "tui", "analyze", "-p", path, *flags, **options)

    def write(self, write, megabytes, gzipped=False, **options):
        path = self.folder / ("synthetic.json" + ".gz" * gzipped)
        with gzip.open(path, "wt", 1) if gzipped else path.open("w") as file:
            write(file, megabytes * 10**6, **options)
        return path

    def json(self):
        size = 1000 if self.args.large else 100
        for name, kind, write, options in (
            ("PyTorch with stacks", "pytorch", synthetic_traces.write_pytorch, {}),
            ("PyTorch without stacks", "pytorch", synthetic_traces.write_pytorch, {"stacks": False}),
            ("rocprofv3", "rocprofv3", synthetic_traces.write_rocprofv3_json, {}),
        ):
            path = self.write(write, size, gzipped=True, **options)
            floor = self.run(sys.executable, HERE / "json_floor.py", kind, path)
            first, again = self.load(path), self.load(path, cold=False)
            print(
                f"{name}, {size} MB gzipped: floor {floor}; load {first}, {first.seconds / floor.seconds:.1f} times "
                f"the floor (target 4, 1,500 MB); again {again}, {first.seconds / again.seconds:.0f} times as fast "
                "(target 10 at 1 GB)"
            )

    def tracelens(self):
        for stacks in (True, False):
            path = self.write(synthetic_traces.write_pytorch, 60, stacks=stacks)
            first, again = self.analyze(path), self.analyze(path, cold=False)
            print(f"analyze, PyTorch {'with' if stacks else 'without'} stacks, 60 MB: first {first}; again {again}")
            if self.args.tracelens:
                flags = "--profile_json_path", path, "--output_csvs_dir", self.folder / "report"
                peer = self.run(*self.args.tracelens, *flags)
                print(
                    f"  TraceLens {peer}: {peer.seconds / first.seconds:.1f} and {peer.seconds / again.seconds:.1f} "
                    f"times as fast (targets 7 and 20), {first.megabytes / peer.megabytes:.0%} of its memory (25%)"
                )

    def csv(self):
        (folder := self.folder / "kernels").mkdir()
        synthetic_traces.write_rocprofv3_csv(folder, 400_000, calls=False)
        print(f"CSV of 400,000 kernels, without the cache: load {self.load(folder, GPUTUI_CACHE_MB='0')}")
        if other := self.args.checkout:
            print(f"  {other}: {self.load(folder, checkout=other)}")

    def limit(self):
        (folder := self.folder / "limit").mkdir()
        kernels = 6_666_666 if self.args.large else 666_666
        synthetic_traces.write_rocprofv3_csv(folder, kernels)
        first, again = self.analyze(folder), self.analyze(folder, cold=False)
        print(f"analyze, CSV of {3 * kernels:,} events: first {first} (target 2,000 MB at 20 million); again {again}")
        if self.args.large:
            print(f"  without the cache: {self.analyze(folder, GPUTUI_CACHE_MB='0')}")
            synthetic_traces.write_rocprofv3_csv(folder, 7_000_000)
            print(f"  21,000,000 events are refused in {self.analyze(folder, status=2)}")

    def formats(self):
        sys.path.insert(0, str(HERE.parent))
        import synthetic_launches  # only now, because a child's peak memory starts from this process's

        for name, write in ("Perfetto", synthetic_launches.write_perfetto), (".rpd", synthetic_launches.write_rpd):
            path = write(self.folder, 500_000)
            print(f"{name}, a million events: load {self.load(path)}; again {self.load(path, cold=False)}")


def main():
    cases = {case.__name__: case for case in (Bench.json, Bench.tracelens, Bench.csv, Bench.limit, Bench.formats)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=cases, action="append")
    parser.add_argument("--large", action="store_true", help="1 GB of JSON and 20 million events (5 GB in TMPDIR)")
    parser.add_argument("--tracelens", default="", type=shlex.split, help="the command for its PyTorch report")
    parser.add_argument("--checkout", default="", help="another checkout of gputui, such as the first release")
    parser.add_argument("--runs", type=int, default=1)
    args = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    for name in args.only or cases:
        with tempfile.TemporaryDirectory() as folder:
            cases[name](Bench(args, Path(folder)))


if __name__ == "__main__":
    main()
