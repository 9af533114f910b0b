"""A finding covers only the launches of the shape that it is about."""

import random

import pytest

from tests.analysis.rules.kernels import counters, selection_of
from tui.analysis.counters.engine import Engine
from tui.analysis.counters.selection import Selection
from tui.analysis.rules.diagnosis import diagnose
from tui.analysis.rules.report import diagnosis_section
from tui.core.document import PrintOptions
from tui.core.errors import InputError
from tui.data.recording import ReadOptions
from tui.kinds import discover

SMALL = counters(grid_size=2048, duration_ns=1e5, memory=1, valu=1, busy=3, resident=0.1)
FULL = counters(duration_ns=4e4, memory=75)


def of_rule(rows, rule):
    return [finding for finding in diagnose(selection_of(rows)).findings() if finding.rule == rule]


def test_a_small_grid_claims_only_the_time_of_its_own_launches():
    (finding,) = of_rule([SMALL, FULL, SMALL, FULL], "low-parallelism")
    assert (finding.launches, finding.covered_ns) == (2, 2e5) and 1e5 < finding.stake_ns <= 2e5
    assert finding.shape == "2 of 4 launches (200 µs), with grid 2,048"


def test_each_shape_is_judged_on_its_own_counters():
    (finding,) = of_rule([SMALL, SMALL, FULL], "bandwidth-bound")
    assert (finding.launches, finding.covered_ns) == (1, 4e4)


def test_builds_that_share_a_name_and_grid_are_judged_apart():
    (finding,) = of_rule([counters(), counters(scratch_bytes=512, stores=9)], "scratch-spills")
    assert finding.shape == "1 of 2 launches (1 ms), with 512 B of scratch"


def test_a_kernel_of_one_shape_names_none():
    assert [finding.shape for finding in of_rule([SMALL, SMALL], "low-parallelism")] == [None]


def test_the_verdict_is_that_of_most_of_the_time():
    assert diagnose(selection_of([SMALL, FULL])).verdict(0)[0] == "too little parallelism"
    assert diagnose(selection_of([SMALL, *[FULL] * 3])).verdict(0) == diagnose(selection_of([FULL])).verdict(0)


def test_one_finding_covers_the_shapes_past_the_first_few():
    found = of_rule([SMALL | {"grid_size": 256 * n} for n in range(1, 21)], "low-parallelism")
    assert [finding.launches for finding in found] == [17, 1, 1, 1] and "in 17 more shapes" in found[0].shape


def test_the_report_says_which_launches_it_means():
    (_, facts), *_ = diagnosis_section(diagnose(selection_of([SMALL, FULL])), ["kernel"], PrintOptions()).items
    assert facts["Covers"] == "1 of 2 launches (100 µs), with grid 2,048"


def assert_stakes_are_covered(selection):
    dispatches = selection.workload.dispatches
    for finding in diagnose(selection).findings():
        kernel = selection.engine.kernel_names.index(finding.kernel)
        times = sorted(ns for ns in dispatches.duration_ns[dispatches.kernel == kernel] if ns > 0)
        assert finding.stake_ns <= finding.covered_ns * (1 + 1e-9) <= sum(times[-finding.launches :]) * (1 + 1e-6)


@pytest.mark.parametrize("seed", range(5))
def test_no_stake_exceeds_the_time_that_it_covers(seed):
    pick = random.Random(seed).choice
    rows = [
        counters(name=pick("abc"), grid_size=pick([256, 4096, 2**22]), workgroup_size=pick([32, 256]),
                 duration_ns=pick([3e3, 5e4, 9e6]), memory=pick([1, 80]))
        for _ in range(40)
    ]  # fmt: skip
    assert_stakes_are_covered(selection_of(rows))


def test_no_stake_exceeds_the_time_that_it_covers_in_the_corpus(shared):
    for recording in discover(shared / "corpus" / "counters"):
        if recording.kind == "counters":
            try:
                workload = recording.read(ReadOptions())
            except InputError:  # one is a failed run
                continue
            assert_stakes_are_covered(Selection(Engine(workload)))
