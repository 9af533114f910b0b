"""Each rule names its fault and spares the cure. Figures marked "published" are from AMD's HPCTrainingExamples."""

import pytest

from tests.analysis.rules.kernels import (
    HALO,
    LAUNCH,
    MI100,
    MI210,
    MI300A,
    MI300X,
    MI350,
    counters,
    diagnosis_of,
    said,
    selection_of,
    words,
)
from tui.analysis.rules.diagnosis import diagnose
from tui.data.counters.model import GpuSpec

SHORT = {
    "duration_ns": 5000,
    "overhead_ns": 4000,
    "grid_size": 2**16,
    "busy": 40,
    "valu": 5,
    "memory": 5,
    "resident": 2,
}
ATOMICS = {"TCC_ATOMIC_sum": 1e6, "TCC_EA_ATOMIC_sum": 1e6}

FAULTS = [
    ("low-parallelism", {"grid_size": 4096, "busy": 5, "valu": 1}, {}),
    ("low-parallelism", {"grid_size": 64 * 400, "workgroup_size": 64, "waiting": 90, "resident": 1}, {"waiting": 90}),
    ("partial-waves", {"workgroup_size": 32, "lanes": 32}, {"workgroup_size": 64}),
    ("load-imbalance", {"busy": 30}, {"busy": 30, "duration_ns": 50_000, "grid_size": 2**20}),
    ("lds-limited-occupancy", {"lds_bytes": 60_000, "resident": 3.8, "waiting": 80}, {"lds_bytes": 4096}),
    ("register-limited-occupancy", {"vgprs": 252, "agprs": 4, "resident": 7.5, "waiting": 80}, {"vgprs": 32}),
    ("scratch-spills", {"scratch_bytes": 512, "stores": 20, "loads": 20, "TA_BUFFER_WAVEFRONTS_sum": 2**18 * 38},
     {"stores": 20, "loads": 20, "TA_BUFFER_WAVEFRONTS_sum": 2**18 * 38}),
    ("lds-bank-conflicts", {"lds": 50, "conflicts": 7}, {"lds": 50, "conflicts": 0.1}),
    ("lds-unaligned-access", {"lds": 75, "unaligned": 0.8}, {"lds": 75, "unaligned": 0.05}),
    ("uncoalesced-access", {"lookups": 64, "load_lines": 64, "loads": 2}, {"lookups": 16, "load_lines": 8}),
    ("uncoalesced-access", {"lookups": 64, "loads": 3}, {"lookups": 17}),
    ("narrow-access", {"load_lanes": 16, "load_lines": 1, "memory": 50},
     {"lookups": 16, "load_lines": 8, "memory": 50}),
    ("narrow-access", {"load_lanes": 16, "load_lines": 1, "memory": 50},
     {"lookups": 16, "load_lines": 1, "memory": 50}),
    ("divergence", {"lanes": 20, "valu": 55}, {"lanes": 56, "valu": 55}),
    ("atomic-contention", ATOMICS | {"TCC_EA_ATOMIC_LEVEL_sum": 6406.73e6}, ATOMICS | {"TCC_EA_ATOMIC_LEVEL_sum": 9e8}),
    ("remote-memory", {"memory": 2, "waiting": 95, "TCC_EA_RDREQ_DRAM_sum": 0}, {"memory": 2, "waiting": 95}),
    ("tlb-misses", {"waiting": 90, "TCP_UTCL1_REQUEST_sum": 1e6, "TCP_UTCL1_TRANSLATION_MISS_sum": 4e5},
     {"waiting": 90, "TCP_UTCL1_REQUEST_sum": 1e6, "TCP_UTCL1_TRANSLATION_MISS_sum": 400}),
    ("instruction-cache-misses", {"SQC_ICACHE_HITS": 2e6, "SQC_ICACHE_MISSES": 1e6},
     {"SQC_ICACHE_HITS": 200, "SQC_ICACHE_MISSES": 100}),
]  # fmt: skip


@pytest.mark.parametrize("gpu", [MI100, MI210, MI300X, MI350], ids=lambda gpu: gpu.arch)
@pytest.mark.parametrize(("rule", "fault", "cure"), FAULTS, ids=[case[0] for case in FAULTS])
def test_a_fault_comes_first_and_its_cure_is_spared(gpu, rule, fault, cure):
    if gpu is MI350 and "lds_bytes" in fault:
        fault = fault | {"lds_bytes": 150_000}
    assert said(diagnosis_of(gpu, **fault))[0] == (rule, "problem")
    assert all(severity == "limit" for _, severity in said(diagnosis_of(gpu, **cure)))


@pytest.mark.parametrize(
    ("behaviour", "rule", "verdict"),
    [
        ({"memory": 75, "valu": 65, "waiting": 90}, "bandwidth-bound", "memory bandwidth"),
        ({"memory": 55, "valu": 92}, "compute-bound", "vector compute"),
        ({"matrix": 85}, "compute-bound", "matrix compute"),
        ({"salu": 85}, "compute-bound", "scalar compute"),
        ({"lds": 85}, "lds-bound", "LDS bandwidth"),
        ({"TCC_REQ_sum": 0.85 * 2.1e6 * 128}, "cache-bound", "L2 bandwidth"),
        ({"loads": 500, "load_lines": 0.5}, "cache-bound", "L1 bandwidth"),
        ({"loads": 200, "load_lines": 0.5, "load_store": 95, "waiting": 80}, "load-store-bound", "load and store rate"),
        ({"waiting": 90}, "latency-bound", "memory latency"),
        ({"load_store": 95}, "latency-bound", "memory latency"),
    ],
)
def test_only_the_busiest_unit_is_the_limit(behaviour, rule, verdict):
    diagnosis = diagnosis_of(**behaviour)
    assert said(diagnosis) == [(rule, "limit")]
    assert diagnosis.verdict(0) == (verdict, "limit")


def test_memory_is_held_against_the_measured_ceiling_where_there_is_one():
    rows = [counters(memory=45)]
    assert said(diagnose(selection_of(rows))) == []
    (finding,) = diagnose(selection_of(rows, ceilings={"HBMBw": 2700})).findings()
    assert "2,396 GB/s is 45% of the 5,325 GB/s peak, and 89% of the measured 2,700 GB/s roof" in words(finding)
    assert finding.gain == "at most 13% faster unless it moves fewer bytes"


def test_the_profilers_overhead_hides_no_limit():
    diagnosis = diagnosis_of(duration_ns=30_000, overhead_ns=30_000, grid_size=2**20, valu=90)
    assert "busy 90% of the time |" in words(diagnosis.findings()[0])
    assert {gauge.label: round(gauge.pct) for gauge in diagnosis.gauges(0)}["VALU"] == 90


def test_the_instruction_mix_shapes_the_advice():
    mix = {f"SQ_INSTS_VALU_{kind}_F64": 200 for kind in ("ADD", "MUL", "FMA")} | {"SQ_INSTS_VALU_TRANS_F64": 0}
    (finding,) = diagnosis_of(valu=95, SQ_INSTS_VALU=1000, **mix).findings()
    assert "60% of vector instructions are FP64" in words(finding)
    assert finding.advice.startswith("Use FP32")


def test_waste_behind_another_limit_is_a_note_with_a_gain_to_match():
    diagnosis = diagnosis_of(matrix=95, lds=40, conflicts=1)
    assert said(diagnosis) == [("compute-bound", "limit"), ("lds-bank-conflicts", "note")]
    assert diagnosis.findings()[1].gain == "at most 5% faster without conflicts"


def test_part_filled_waves_are_not_also_divergence():
    assert said(diagnosis_of(workgroup_size=16, lanes=16, valu=55, grid_size=2**22)) == [("partial-waves", "problem")]


def test_a_last_round_that_is_nearly_empty():
    launch = {"lds_bytes": 65536, "workgroup_size": 1024, "resident": 9}
    (finding, *_) = diagnosis_of(grid_size=1024 * 320, busy=53, **launch).findings()
    assert finding.rule == "tail-effect"
    assert "320 workgroups on 304 CUs: 16 of them run 2 and the rest 1" in words(finding)
    assert finding.gain == "at most 90% faster with an even spread"
    assert "tail-effect" not in dict(said(diagnosis_of(grid_size=1024 * 608, **launch)))


def test_an_uneven_spread_of_resident_workgroups_is_a_tail_where_it_was_measured():
    launch = {"grid_size": 128 * 1024, "workgroup_size": 1024, "resident": 12}
    assert said(diagnosis_of(MI210, busy=55, **launch)) == [("tail-effect", "problem")]
    assert said(diagnosis_of(MI210, busy=88, **launch)) == []


def test_no_problem_claims_more_than_the_other_units_and_the_launch_leave():
    assert diagnosis_of(matrix=98, lds=40, conflicts=1).findings()[1].stake_ns == pytest.approx(20_000)
    assert diagnosis_of(**SHORT | {"lookups": 64, "loads": 1, "waiting": 100}).findings()[0].stake_ns <= 3000
    (few_cus, *_) = diagnosis_of(grid_size=256 * 30, busy=10, valu=1, memory=40).findings()
    assert few_cus.gain == "at most 2.0x faster before L2, memory or launch overhead becomes the limit"


def test_waiting_is_held_against_the_figure_that_the_other_pages_show():
    diagnosis = diagnosis_of(waiting=90, memory=40)
    assert "memory, is at 40% of its peak and 50% of what is attainable" in words(diagnosis.findings()[0])
    assert diagnosis.findings()[0].gain == "at most 2.0x faster before the busiest unit saturates"
    assert "no unit is busy" not in words(diagnosis_of(load_store=95).findings()[0])


def test_a_slow_first_launch_but_not_a_larger_one():
    usual = counters()
    (finding,) = diagnose(selection_of([counters(duration_ns=400e6), usual, usual])).findings()
    assert "dispatch 0 takes 400 ms; the same grid otherwise takes 1 ms | A slow first launch" in words(finding)
    assert said(diagnose(selection_of([counters(duration_ns=400e6, grid_size=2**30), usual, usual]))) == []


@pytest.mark.parametrize(
    ("rule", "fault"),
    [
        ("lds-bank-conflicts", {"lds": 3, "conflicts": 15}),
        ("uncoalesced-access", {"loads": 1, "lookups": 64, "load_lines": 64}),
        ("uncoalesced-access", {"loads": 0.125, "lookups": 64, "load_lines": 64}),  # few loads beside tidy stores
        ("divergence", {"lanes": 32}),
    ],
)
def test_faults_are_named_in_short_kernels(rule, fault):
    assert said(diagnosis_of(**SHORT | fault)) == [(rule, "problem"), ("short-kernel", "note")]


def test_a_short_kernel_is_not_blamed_for_its_grid_or_its_waiting():
    assert said(diagnosis_of(**SHORT | {"grid_size": 256, "waiting": 95})) == [("short-kernel", "note")]


def test_wide_contiguous_stores_are_not_scattered():
    assert said(diagnosis_of(loads=0, stores=2, TCP_TOTAL_CACHE_ACCESSES_sum=2**18 * 2 * 32)) == []


@pytest.mark.parametrize(("channels", "expected"), [(8, [("atomic-contention", "problem")]), (64, [])])
def test_in_a_short_kernel_only_the_spread_of_atomics_tells(channels, expected):
    by_channel = {f"TCC_ATOMIC[{n}]": 128 / channels * (n % (128 // channels) == 0) for n in range(128)}
    atomics = {"TCC_ATOMIC_sum": 128, "TCC_EA_ATOMIC_sum": 128, "TCC_EA_ATOMIC_LEVEL_sum": 128 * 2500}
    one_per_wave = SHORT | {"grid_size": 8192}
    assert said(diagnosis_of(**one_per_wave, **atomics, **by_channel)) == [*expected, ("short-kernel", "note")]
    one_per_workgroup = SHORT | {"grid_size": 128 * 256}
    assert said(diagnosis_of(**one_per_workgroup, **atomics, **by_channel)) == [("short-kernel", "note")]


@pytest.mark.parametrize(
    ("by_channel", "named"),
    [([64, 64] + [0] * 14, True), ([8] * 16, False), ([7] + [1] * 121 + [0] * 6, False)],
    ids=["one address, XCDs summed", "spread", "a few meet by chance"],
)
def test_a_hot_channel_is_told_from_chance(by_channel, named):
    atomics = {f"TCC_ATOMIC[{n}]": count for n, count in enumerate(by_channel)} | {"TCC_ATOMIC_sum": 128}
    assert ("atomic-contention" in dict(said(diagnosis_of(**SHORT | {"grid_size": 8192}, **atomics)))) == named


def test_one_atomic_per_workgroup_is_harmless():
    by_channel = {f"TCC_ATOMIC[{n}]": 114 * (n % 16 == 0) for n in range(128)}
    atomics = {"TCC_ATOMIC_sum": 912, "TCC_EA_ATOMIC_sum": 912, "TCC_EA_ATOMIC_LEVEL_sum": 912 * 2500}
    assert said(diagnosis_of(**atomics, **by_channel)) == []


@pytest.mark.parametrize(("gpu", "before", "after"), [(MI210, 751342314, 69512860), (MI300A, 541264224, 9482864)])
def test_published_launch_parameters(gpu, before, after):
    def rules(ns, grid):
        return said(
            diagnose(selection_of([LAUNCH | {"duration_ns": ns, "grid_size": grid, "workgroup_size": 64}], gpu))
        )

    assert rules(before, 256) == [("low-parallelism", "problem")]
    assert rules(after, 131072) == []


@pytest.mark.parametrize(("gpu", "limited", "cured"), [(MI210, 103.00, 494.05), (MI300A, 177.86, 421.57)])
def test_published_lds_limit(gpu, limited, cured):
    def diagnosis(lds_bytes, waves):
        launch = {"grid_size": 131072, "workgroup_size": 64, "lds_bytes": lds_bytes}
        return diagnosis_of(gpu, **launch, resident=waves / gpu.compute_units, waiting=90, valu=2)

    (finding,) = diagnosis(65536, limited).findings()
    assert (finding.rule, finding.severity) == ("lds-limited-occupancy", "problem")
    assert "64 KiB of LDS per workgroup leaves room for 1 of 32 waves per CU" in words(finding)
    assert "Shrink the tile to 32 KiB" in finding.advice
    assert said(diagnosis(2048, cured)) == [("latency-bound", "limit")]


def test_published_register_limit_promises_little():
    launch = {"grid_size": 131072, "workgroup_size": 64, "vgprs": 92, "agprs": 132, "sgprs": 48}
    finding = diagnosis_of(MI210, **launch, resident=433.52 / 104, waiting=90).findings()[-1]
    assert (finding.rule, finding.severity) == ("register-limited-occupancy", "note")
    assert "224 VGPRs and AGPRs together" in words(finding)
    assert finding.gain.startswith("probably small")


@pytest.mark.parametrize(("l1", "l2", "expected"), [(0, 93.45, [("uncoalesced-access", "note")]), (49.98, 0.52, [])])
def test_published_hit_rates_alone_only_hint_at_a_stride(l1, l2, expected):
    rest = ("WRITE", "ATOMIC_WITH_RET", "ATOMIC_WITHOUT_RET")
    row = {"TCP_TOTAL_CACHE_ACCESSES_sum": 100, "TCP_TCC_READ_REQ_sum": 100 - l1, "TCC_HIT_sum": l2,
           "TCC_MISS_sum": 100 - l2} | {f"TCP_TCC_{kind}_REQ_sum": 0 for kind in rest}  # fmt: skip
    assert said(diagnose(selection_of([LAUNCH | row], MI210))) == expected


def test_derived_counters_serve_even_without_a_gpu_or_times():
    row = {"grid_size": 2**20, "workgroup_size": 64, "VALUBusy": 90, "VALUUtilization": 40}
    diagnosis = diagnose(selection_of([row], GpuSpec()))
    assert said(diagnosis) == [("divergence", "problem"), ("compute-bound", "limit")]
    assert diagnosis.findings()[0].evidence[0].metric == "raw.VALUUtilization"


def test_fetched_and_written_sizes_are_kib():
    row = LAUNCH | {"FETCH_SIZE": 1e6, "WRITE_SIZE": 2.5e5}
    assert "1,280 GB/s is 78% of the 1,638 GB/s peak" in words(diagnose(selection_of([row], MI210)).findings()[0])


def test_rdna_has_narrower_waves_and_may_beat_its_nominal_bandwidth():
    sizes = {f"GL2C_EA_RDREQ_{size}B_sum": 0 for size in (32, 64, 96)} | {"GL2C_EA_RDREQ_128B_sum": 2.5e6}
    row = LAUNCH | sizes | {"workgroup_size": 32, "GL2C_MC_WRREQ_sum": 0, "GL2C_EA_WRREQ_64B_sum": 0}
    (finding,) = diagnose(selection_of([row], HALO)).findings()
    assert "320 GB/s is 125% of the 256 GB/s peak" in words(finding)
    assert finding.gain is None


def test_launch_shapes_are_judged_on_a_gpu_outside_the_catalog():
    gpu = GpuSpec(arch="gfx1030", compute_units=96, simds_per_cu=2, wave_size=32)
    (finding,) = diagnose(selection_of([LAUNCH | {"grid_size": 1024}], gpu)).findings()
    assert (finding.evidence[0].text, finding.evidence[0].metric) == ("4 workgroups for 48 WGPs", None)


def test_counters_that_cannot_be_true_support_no_finding():
    diagnosis = diagnosis_of(memory=30_000, lanes=8)
    assert said(diagnosis) == [("impossible-counters", "note")]
    assert diagnosis.gauges(0) == []


def test_only_memory_can_read_far_past_its_peak():
    assert said(diagnosis_of(valu=250)) == [("impossible-counters", "note")]
    assert said(diagnosis_of(memory=250))[0] == ("bandwidth-bound", "limit")
