"""Opens synthetic input at the limits of docs/limits.md under a cap of 4 GB, and times the refusal of more.

python benchmarks/limits.py [--share 0.1] [--all | CASE...]
"""

import argparse
import sys
import tempfile
from pathlib import Path

import synthetic_traces
from large_traces import HERE, Bench

sys.path.insert(0, str(HERE.parent))

import synthetic_launches as launches
from synthetic_launches import put

from tests.data.code import builds
from tests.data.thread_trace.traces import small_trace

LAUNCH = "Dispatch_ID,Kernel_Name,GPU_ID,Grid_Size,Workgroup_Size,Start_Timestamp,End_Timestamp"


def counters(folder, dispatches, width):
    head, cells = LAUNCH + "".join(f",C{n}" for n in range(width)) + "\n", ",7" * width
    rows = (f"{n},k{n % 200},0,64,64,{10 * n + 1},{10 * n + 5}{cells}\n" for n in range(dispatches))
    return put(folder / "pmc_perf.csv", head, rows)


def wide_counters(folder, share):
    return counters(folder, int(2_000_000 * share), 35)


def long_counters(folder, share):
    names = [f"C{n},7\n" for n in range(560)]
    starts = (f"{n},k{n % 200},0,64,64,{10 * n + 1},{10 * n + 5}," for n in range(int(170_000 * share)))
    rows = (start + start.join(names) for start in starts)
    return put(folder / "pmc_perf.csv", f"{LAUNCH},Counter_Name,Counter_Value\n", rows)


def database_counters(folder, share):
    return launches.write_rocpd_counters(folder, int(3_485_000 * share))


def json_counters(folder, share):
    return launches.write_json_counters(folder, int(3_485_000 * share))


def busy_channels(folder, share):
    """A full profile of an MI350, with a number of four bytes in every channel."""
    read = ("HIT", "MISS", "REQ", "READ", "WRITE", "ATOMIC", "EA0_RDREQ", "EA0_WRREQ", "EA0_RDREQ_LEVEL")
    names = [f"TCC_{name}[{channel}]" for name in (*read, *(f"C{n}" for n in range(11))) for channel in range(128)]
    head = ",".join([LAUNCH, *(f"C{n}" for n in range(300)), *names]) + "\n"
    cells = ",7" * 300 + "".join(f",{100_000 + 37 * n}" for n in range(len(names)))
    rows = (f"{n},k{n % 200},0,64,64,{10 * n + 1},{10 * n + 5}{cells}\n" for n in range(int(200_000 * share)))
    (folder / "sysinfo.csv").write_text("gpu_model,gpu_arch,total_l2_chan\nMI350,gfx950,128\n")
    return put(folder / "pmc_perf.csv", head, rows).parent


def kernels(folder, share):
    return launches.write_csv(folder, int(10_000_000 * share))


def rocpd(folder, share):
    return launches.write_rocpd(folder, int(10_000_000 * share))


def rocprofv3_json(folder, share):
    """With as many allocations as are read."""
    return launches.write_rocprofv3_json(folder, int(10_000_000 * share), int(3_000_000 * min(share, 1)))


def reordered_json(folder, share):
    return launches.write_rocprofv3_json(folder, int(1_500_000 * share), reordered=True)


def pytorch(folder, share):
    return launches.write_pytorch(folder, int(20_000_000 * share))


def perfetto(folder, share):
    return launches.write_perfetto(folder, int(5_000_000 * share))


def rpd(folder, share):
    return launches.write_rpd(folder, int(5_000_000 * share))


def atp(folder, share):
    return launches.write_atp(folder, int(1_000_000 * share) - launches.BLOCK)


def hip_log(folder, share):
    return launches.write_hip_log(folder, int(5_000_000 * share))


def counter_tracks(folder, share):
    return launches.write_rpd_monitor(folder, int(20_000_000 * share), 10_000)


def allocations(folder, share):
    return launches.write_rocprofv3_json(folder, launches.BLOCK, int(3_000_000 * share))


def names(folder, share):
    """A million names of 199 characters, and a quarter of a million shapes."""
    spans = (
        synthetic_traces.SPAN % ("cpu_op", f"{n:0199}", 1, 1, n, 0, 0, 500, synthetic_traces.inputs([n // 4], [n // 4]))
        for n in range(int(1_000_000 * share))
    )
    return put(folder / "trace.json", '{"traceEvents": [', spans, "{}]}")


def rocprof_v1(folder, share):
    bar = (
        '{"ph":"X","name":"%s","pid":%d,"tid":5,"ts":"%d","dur":"5","args":{"BeginNs":"%d","EndNs":"%d","args":"%x"}},'
    )
    arrow = '{"ts":%d,"ph":"%s","cat":"DataFlow","id":%d,"pid":%d,"tid":5,"name":"dep"},\n'
    events = (
        bar % (name, pid, at // 1000, at, at + 5000, at) + arrow % (at // 1000, phase, n, pid)
        for n, _, _, start in synthetic_traces.launches(int(1_500_000 * share))
        for name, pid, at, phase in (("hipLaunchKernel", 2, start, "s"), ("k", 6, start + 9000, "t"))
    )
    return put(folder / "results.json", '{"traceEvents": [', events, "{}]}")


def thread_trace(folder, share):
    row = '["v_add_f32_e32 v3, v1, v2",0,%d,"/src/k.hip:4",1,%d,100,400,10,0],'
    rows = (row % (n + 10**6, 4 * n + 10**7) for n in range(int((256 << 20) * share) // len(row % (10**6, 10**8))))
    folder = small_trace(folder / "ui_output_agent_1_dispatch_1")
    return put(folder / "code.json", '{"code":[', rows, '["s_endpgm",0,1,"",1,0,1,4,0,0]]}').parent


def assembly(folder, share):
    line = "\tv_add_f32_e32 v0, v1, v2\n"
    entries = [builds.kernel(f"k{n}") for n in range(int(200_000 * share))]
    return builds.put(folder / "all.s", builds.assembly(*entries, body=line * (4400 // len(line))))


CASES = (
    wide_counters, long_counters, database_counters, json_counters, busy_channels, kernels, rocpd, rocprofv3_json,
    reordered_json, pytorch, perfetto, rpd, rocprof_v1, atp, hip_log, names, counter_tracks, allocations, thread_trace,
    assembly,
)  # fmt: skip
# These come nearest to the cap, and take a third of the time of all.
TIGHTEST = (wide_counters, long_counters, kernels, rocprofv3_json, pytorch, thread_trace)
ONLY_LOADED = (wide_counters, long_counters, database_counters, json_counters, thread_trace, assembly)
NEVER_REFUSED = (busy_channels, counter_tracks, allocations)  # the last two are left out past their limits
FLAGS = {busy_channels: ("-b", "18")}


def main():
    cases = {case.__name__: case for case in CASES}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(cases))
    parser.add_argument("--share", type=float, default=1.0, help="of each limit; above 1 the input must be refused")
    parser.add_argument("--all", action="store_true", help="every case, and not only those nearest to the cap")
    parser.set_defaults(runs=1)
    args = parser.parse_args()
    for name in args.cases or [case.__name__ for case in (CASES if args.all else TIGHTEST)]:
        with tempfile.TemporaryDirectory() as scratch:
            bench = Bench(args, Path(scratch))
            (folder := bench.folder / "input").mkdir()
            path, flags = (case := cases[name])(folder, args.share), FLAGS.get(case, ())
            if args.share > 1 and case not in NEVER_REFUSED:
                print(f"{name}: refused in {bench.analyze(path, *flags, status=2)}", flush=True)
            elif case in ONLY_LOADED:
                print(f"{name}: load {bench.load(path)}", flush=True)
            else:
                print(f"{name}: analyze {bench.analyze(path, *flags)}", flush=True)


if __name__ == "__main__":
    main()
