import random
import re
from dataclasses import replace
from pathlib import Path

import pytest

from tests.analysis.rules.kernels import (
    HALO,
    LAUNCH,
    MI100,
    MI210,
    MI300X,
    MI350,
    counters,
    diagnosis_of,
    said,
    selection_of,
    words,
)
from tui.analysis.counters.engine import Engine
from tui.analysis.counters.readings import read_metric
from tui.analysis.counters.selection import Selection
from tui.analysis.rules.changes import problems_only_in
from tui.analysis.rules.diagnosis import RULES, diagnose
from tui.analysis.rules.signals import LAUNCH_METRICS, SIGNALS
from tui.data.counters.model import GpuSpec
from tui.data.recording import ReadOptions
from tui.kinds import discover


def opened(path):
    (recording,) = (found for found in discover(path) if found.kind == "counters")
    return Selection(Engine(recording.read(ReadOptions())))


def test_findings_rank_by_time_at_stake_across_kernels():
    rows = [counters(name="brief", grid_size=256, duration_ns=1e5), counters(name="long", lds=40, conflicts=1)]
    diagnosis = diagnose(selection_of(rows))
    assert [(f.kernel, round(f.stake_ns, -4)) for f in diagnosis.findings()] == [("long", 200_000), ("brief", 80_000)]
    assert diagnosis.findings(limit=1) == diagnosis.findings(1)


def test_a_kernel_without_a_clear_limit_names_the_nearest():
    assert diagnosis_of(matrix=46).remark(0).startswith("The nearest limit, matrix arithmetic, is busy 46% of the time")
    assert diagnosis_of(matrix=90).remark(0) is None


def test_a_problem_is_gone_only_if_it_mattered_and_was_checked_for_again():
    faulty = diagnosis_of(lds=50, conflicts=7)
    assert problems_only_in(faulty, diagnosis_of(lds=10)) == ["LDS bank conflicts"]
    assert problems_only_in(faulty, diagnose(selection_of([LAUNCH]))) == []
    assert problems_only_in(faulty, diagnosis_of(matrix=95, lds=40, conflicts=1)) == []
    slight = selection_of([counters(lds=50, conflicts=7), counters(name="main", duration_ns=1e9)])
    assert problems_only_in(diagnose(slight), diagnosis_of()) == []


def test_only_the_selected_dispatches_are_judged():
    selection = selection_of([counters(valu=95), counters(memory=80), counters(name="other")])
    verdicts = [diagnose(replace(selection, dispatch_rows=frozenset([row]))).verdict(0)[0] for row in range(3)]
    assert verdicts == ["vector compute", "memory bandwidth", "not selected"]
    assert diagnose(replace(selection, kernels=frozenset())).findings() == []


def test_a_kernel_is_judged_by_the_launches_that_take_its_time():
    small = LAUNCH | {"grid_size": 256, "duration_ns": 1e5}
    assert diagnose(selection_of([small] * 3 + [LAUNCH])).verdict(0) == ("too few counters", None)
    assert diagnose(selection_of([small] * 50 + [LAUNCH])).verdict(0) == ("too little parallelism", "problem")


def test_without_counters_it_says_what_it_could_not_check():
    diagnosis = diagnose(selection_of([LAUNCH | {"vgprs": 200}]))
    assert diagnosis.verdict(0) == ("too few counters", None)
    assert said(diagnosis) == [("register-limited-occupancy", "note")]
    assert {"divergence", "bandwidth-bound", "latency-bound"} <= set(diagnosis.unchecked)
    assert "low-parallelism" not in diagnosis.unchecked
    assert diagnosis.gauges(0) == []
    assert diagnosis_of().verdict(0) == ("no clear limit", None)


def test_runtime_helpers_are_not_the_users_to_tune():
    diagnosis = diagnosis_of(name="__amd_rocclr_copyBuffer", grid_size=256)
    assert (diagnosis.verdict(0), diagnosis.findings()) == (("runtime helper", None), [])


def test_gauges_agree_with_their_metrics():
    selection = selection_of([counters(matrix=20, lds=10, overhead_ns=1e5)], ceilings={"HBMBw": 4000})
    gauges = diagnose(selection).gauges(0)
    assert [gauge.label for gauge in gauges] == ["CUs", "VALU", "Matrix", "LDS", "Occupancy", "L1", "L2", "Memory"]
    for gauge in gauges:
        assert gauge.pct == pytest.approx(read_metric(selection, selection.engine.metrics[gauge.metric]).fill_pct)


@pytest.mark.parametrize(("family", "gpu"), [("instinct", MI300X), ("rdna", HALO)])
def test_signals_name_metrics_of_the_catalog(family, gpu):
    named = {source.metric for sources in SIGNALS[family].values() for source in sources}
    named = {metric for metric in named | {*LAUNCH_METRICS[family].values()} if metric and metric[0].isdigit()}
    assert named <= set(selection_of([LAUNCH], gpu).engine.metrics)


def test_every_rule_fits_the_verdict_column_and_is_documented():
    manual = (Path(__file__).parents[3] / "docs" / "findings.md").read_text(encoding="utf-8")
    assert [rule.name for rule in RULES if len(rule.verdict) > 22 or f"`{rule.name}`" not in manual] == []


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("gpu", [MI100, MI210, MI300X, MI350, HALO, GpuSpec(), GpuSpec(arch="gfx942")])
def test_gaps_zeros_and_odd_values_give_whole_sentences(gpu):
    chance = random.Random(7)
    base = counters(lds=20, conflicts=1, scratch_bytes=64, lds_bytes=8192, vgprs=96, lanes=50, TCC_EA_ATOMIC_sum=1e5)
    base |= {"TCC_EA_ATOMIC_LEVEL_sum": 1e8, "TCC_HIT_sum": 9e6, "TCC_MISS_sum": 1e5, "VALUBusy": 30}
    scales = [float("nan"), 0, 1 / 256, 1 / 4, 4, 32, 1, 1, 1, 1]
    rows = [{"name": f"k{n % 500}"} | {k: v * chance.choice(scales) for k, v in base.items()} for n in range(600)]
    selection = selection_of(rows, gpu)
    diagnosis = diagnose(selection)
    findings = diagnosis.findings()
    assert len(findings) > 50
    for finding in findings:
        assert finding.evidence and finding.stake_ns >= 0
        assert not re.search(r"\b(nan|inf|None)|\s-\d", words(finding)), words(finding)
        assert all(e.metric is None or e.metric in selection.engine.metrics for e in finding.evidence)


def test_the_demo(samples):
    problem, solution = diagnose(opened(samples / "problem")), diagnose(opened(samples / "solution"))
    for kernel in range(3):
        assert said(problem, kernel)[:2] == [("low-parallelism", "problem"), ("partial-waves", "problem")]
        assert said(solution, kernel) == [("bandwidth-bound", "limit")]


@pytest.mark.parametrize(
    ("run", "problems"),
    [
        ("bank_conflict/workloads/conflict_profile", ["lds-bank-conflicts"]),
        ("bank_conflict/workloads/no_conflict_profile", []),
        ("coalescing/workloads/uncoalesced_profile", ["uncoalesced-access"]),
        ("coalescing/workloads/coalesced_profile", []),
    ],
)
def test_planted_faults_in_real_recordings(counter_corpus, run, problems):
    diagnosis = diagnose(opened(counter_corpus / "intellikit-ubench-pairs" / run))
    assert said(diagnosis) == [*((rule, "problem") for rule in problems), ("short-kernel", "note")]


def test_mixbench_goes_from_bandwidth_to_compute(counter_corpus):
    selection = opened(counter_corpus / "omniperf1-mixbench" / "mixbench" / "mi200")
    diagnosis, kernel = diagnose(selection), selection.workload.dispatches.kernel
    assert said(diagnosis, kernel[40]) == [("bandwidth-bound", "limit")]
    assert said(diagnosis, kernel[-1]) == [("compute-bound", "limit")]
    assert "problem" not in dict(said(diagnosis)).values()


@pytest.mark.parametrize(
    ("recording", "problems"),
    [
        ("omniperf1-gemm", []),
        ("rpc35-torch-mi350", []),
        ("hpct-fortran-openmp", ["slow-outlier"]),
        (
            "hipkittens-gemm-swizzle-pair/swizzle",
            [*["low-parallelism"] * 3, *["narrow-access"] * 2, "uncoalesced-access"],
        ),
    ],
)
def test_real_programs_have_exactly_the_expected_problems(counter_corpus, recording, problems):
    found = said(diagnose(opened(counter_corpus / recording)))
    assert sorted(rule for rule, severity in found if severity == "problem") == problems
