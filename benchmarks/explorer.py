"""Times opening recordings in the explorer, beside another checkout. `keys.py` times the keys."""

import argparse
import tempfile
from statistics import median

import inputs
from terminal import THIS_CHECKOUT, Terminal

STARTS = 9


def seconds(cost):
    return f"{cost.wall_ms / 1000:.2f} s ({cost.cpu_ms / 1000:.2f} s of CPU)"


def run(checkout, workload):
    with tempfile.TemporaryDirectory() as cache:
        with Terminal(checkout, cache, "open", workload) as terminal:
            print(f"  first frame {seconds(terminal.until('Kernels'))}, data {seconds(terminal.until('Verdict'))}")
        with Terminal(checkout, cache, "open", workload) as terminal:
            print(f"  again: frame {seconds(terminal.until('Kernels'))}, data {seconds(terminal.until('Verdict'))}")
            terminal.last_paint(1)
            print(f"  a key held for 3 s: the last paint comes {terminal.hold('.').wall_ms:.0f} ms after it")
            terminal.press("g\x10L2 Cache (per Channel)", 1)
            terminal.send("\r")
            print(f"  per-channel counters: {seconds(terminal.until('Aggregate'))}, {terminal.peak_mb():,.0f} MB")
            terminal.last_paint(1)
            before = terminal.cpu_ms()
            print(f"  idle for 5 s: {terminal.press('', 5).bytes} bytes, {terminal.cpu_ms() - before:.0f} ms of CPU")


def first_views(args):
    """Of small recordings with an empty cache, so that it is nearly all start-up."""
    checkouts, corpus = list(filter(None, (THIS_CHECKOUT, args.checkout))), args.shared.resolve() / "corpus"
    for name, path, shown in (
        ("counters", inputs.scaled(args, "wide", 20, 10), "Verdict"),
        ("timeline", corpus / "traces/rocprofv3-csv/matmul-gfx1035", "1 cell"),
        ("thread trace", inputs.thread_trace(args), "v_mfma"),
    ):
        times = {checkout: [] for checkout in checkouts}
        for checkout in checkouts * STARTS:
            with tempfile.TemporaryDirectory() as cache, Terminal(checkout, cache, "open", path) as terminal:
                times[checkout].append(terminal.until(shown).wall_ms / 1000)
        print(f"first view, {name}:", "; ".join(f"{key} {median(own):.2f} s" for key, own in times.items()), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    inputs.add_arguments(parser)
    args = parser.parse_args()
    first_views(args)
    dispatches, kernels = (200_000, 2000) if args.large else (20_000, 200)
    for checkout in filter(None, (THIS_CHECKOUT, args.checkout)):
        print(f"{dispatches:,} dispatches, {checkout}", flush=True)
        run(checkout, inputs.scaled(args, "wide", dispatches, kernels))


if __name__ == "__main__":
    main()
