import pytest

from tests.data.synthetic import V3_NAMES, launch, listed, long_rows, read, warned, write
from tui.analysis.counters.engine import Engine
from tui.analysis.counters.selection import Selection
from tui.analysis.rules.diagnosis import diagnose

LARGE = 2**24


def recorded(folder, *dispatches, grid=LARGE, gpus=(2, 2)):
    rows = [
        row
        for number, counters in enumerate(dispatches)
        for row in long_rows(launch(number + 1, grid=grid, gpu=gpus[number]), counters)
    ]
    write(folder / "1_counter_collection.csv", rows, V3_NAMES)
    return read(folder)


def sizes(prefix, *bytes_each):
    return {f"{prefix}_RDREQ_{size}B_sum": 0 for size in bytes_each}


@pytest.mark.parametrize(
    ("kept", "false"),
    [
        ({"SQ_WAVES": 9}, {"SQ_INSTS_VALU": 0, "SQ_INSTS_LDS": 0}),
        ({"SQ_WAVES": 9, "SQ_BUSY_CYCLES": 7}, {"SQ_WAVE_CYCLES": 0, "SQ_WAIT_ANY": 0}),
        ({"GRBM_GUI_ACTIVE": 9}, {"SQ_WAVES": 0, "TCC_ATOMIC_sum": 0}),
        ({"SQ_INSTS_LDS": 0}, {"GL2C_HIT_sum": 0, "GL2C_MISS_sum": 0, "WRITE_SIZE": 0}),
        ({}, {"TCC_REQ_sum": 0}),
        ({}, {"FETCH_SIZE": 0}),
        ({"TCC_MISS_sum": 5}, {"TCC_EA0_RDREQ_sum": 0, "TCC_EA0_WRREQ_sum": 0}),
        ({"GL2C_MC_RDREQ_sum": 5}, sizes("GL2C_EA", 32, 64, 128)),
        ({"TCP_GL1_REQ_READ_sum": 5, "TCP_GL1_REQ_WRITE_sum": 0}, {"TCP_REQ_sum": 0, "TCP_REQ_MISS_sum": 0}),
        ({"SQ_INSTS_VMEM": 5}, {"TCP_TOTAL_CACHE_ACCESSES_sum": 0, "TA_TA_BUSY_sum": 0}),
    ],
)
def test_false_zeros_are_dropped_with_a_warning(tmp_path, kept, false):
    workload = recorded(tmp_path, kept | false)
    assert {name: column[0] for name, column in workload.counters.items()} == kept
    assert workload.unmeasured == set(false) and warned(workload, "read zero", "although waves ran")


@pytest.mark.parametrize(
    "counters",
    [
        {"SQ_INSTS_LDS": 0, "SQ_LDS_BANK_CONFLICT": 0},
        {"SQ_INSTS": 9, "SQ_INSTS_VALU": 0},
        {"TCC_HIT_sum": 0, "TCC_MISS_sum": 4},
        {"TCC_HIT_sum": 0},
        {"FETCH_SIZE": 0, "WRITE_SIZE": 8},
        {"WRITE_SIZE": 0},
        {"TCC_HIT_sum": 9, "TCC_MISS_sum": 0, "TCC_EA_RDREQ_sum": 0},
        {"TCC_EA_RDREQ_sum": 5, **sizes("TCC_EA", 32)},
        {"SQ_INSTS_VALU": 9, "SQ_INSTS_VMEM": 0, "TCP_TOTAL_CACHE_ACCESSES_sum": 0},
    ],
)
def test_true_zeros_stay(tmp_path, counters):
    workload = recorded(tmp_path, counters)
    assert {name: column[0] for name, column in workload.counters.items()} == counters
    assert not workload.unmeasured and not warned(workload, "zero")


def test_a_small_grid_may_stay_in_the_caches(tmp_path):
    assert not recorded(tmp_path, {"FETCH_SIZE": 0}, grid=256).unmeasured


def test_a_zero_is_true_where_the_counter_counts_for_another_kernel(tmp_path):
    assert listed(recorded(tmp_path, {"FETCH_SIZE": 0}, {"FETCH_SIZE": 3}).counters["FETCH_SIZE"]) == [0, 3]


def test_each_gpu_is_judged_alone(tmp_path):
    workload = recorded(tmp_path, {"FETCH_SIZE": 0}, {"FETCH_SIZE": 3}, gpus=(2, 3))
    assert listed(workload.counters["FETCH_SIZE"]) == [None, 3]


def test_one_failed_dispatch_leaves_the_others(tmp_path):
    workload = recorded(tmp_path, {"SQ_WAVES": 0, "SQ_INSTS_LDS": 0}, {"SQ_WAVES": 4, "SQ_INSTS_LDS": 0})
    assert listed(workload.counters["SQ_INSTS_LDS"]) == [None, 0] and warned(workload, "on 1 dispatch although")


def test_the_channels_of_a_dropped_counter_go_too(tmp_path):
    assert not list(recorded(tmp_path, {"TCC_REQ_sum": 0, "TCC_REQ[0]": 0, "TCC_REQ[1]": 0}).counters)


def test_a_run_that_counted_no_wave_gets_no_verdict_from_its_other_counters(tmp_path):
    diagnosis = diagnose(Selection(Engine(recorded(tmp_path, {"SQ_WAVES": 0, "VALUBusy": 95}))))
    assert "impossible-counters" in diagnosis.fired and "compute-bound" not in diagnosis.fired
