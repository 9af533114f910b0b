"""Repeated rows count once; rows of hardware instances are summed. All inputs are synthetic."""

import pytest

from tests.data.synthetic import V3_NAMES, launch, listed, long_rows, read, warned, write
from tui.data.counters.scan import csv_scan

REPEATS = {
    "whole file": lambda rows: rows + rows,
    "each row": lambda rows: [row for row in rows for _ in range(2)],
    "overlap": lambda rows: rows + rows[-3:],
    "first row": lambda rows: rows + rows[:1],
}


@pytest.fixture(autouse=True, params=[1, 1000], ids=["launch by launch", "at once"])
def _values_at_once(request, monkeypatch):
    monkeypatch.setattr("tui.data.counters.scan.repeats._VALUES_AT_ONCE", request.param)


@pytest.fixture(autouse=True, params=[200, 1 << 20], ids=["many blocks", "one block"])
def chunk_bytes(request, monkeypatch):
    monkeypatch.setattr(csv_scan, "CHUNK_BYTES", dict.fromkeys(csv_scan.CHUNK_BYTES, request.param))


def counters(number):
    return {"SQ_WAVES": 16, "SQ_INSTS_LDS": 100 + number}


def untimed(row):
    return {column: cell for column, cell in row.items() if "Timestamp" not in column}


@pytest.mark.parametrize("repeat", REPEATS)
@pytest.mark.parametrize("file", ["1_counter_collection.csv", "results_pmc_perf_0.csv", "pmc_perf.csv", "wide.csv"])
def test_repeated_rows_count_once(tmp_path, file, repeat):
    rows = [row for n in range(4) for row in long_rows(launch(n), counters(n))]
    rows = [launch(n) | counters(n) for n in range(4)] if file == "wide.csv" else rows
    repeated = REPEATS[repeat](rows)
    workload = read(write(tmp_path / file, repeated, V3_NAMES if "collection" in file else None))
    assert listed(workload.counters["SQ_INSTS_LDS"]) == [100, 101, 102, 103]
    assert listed(workload.counters["SQ_WAVES"]) == [16] * 4
    assert warned(workload, file, f"skipped {len(repeated) - len(rows)} repeated row")
    assert "multiplexing" not in workload.format and not warned(workload, "pass")


@pytest.mark.parametrize("copies", [1, 2])
@pytest.mark.parametrize(("timed", "instances"), [(False, [4, 4, 4]), (False, [4, 4, 5]), (True, [4, 4, 5])])
def test_instances_are_summed_although_some_are_equal(tmp_path, timed, instances, copies):
    rows = [row for n in range(3) for value in instances for row in long_rows(launch(n), {"SQ_WAVES": value, "B": 1})]
    rows = (rows if timed else list(map(untimed, rows))) * copies
    workload = read(write(tmp_path / "1_counter_collection.csv", rows, V3_NAMES))
    assert listed(workload.counters["SQ_WAVES"]) == [sum(instances)] * 3
    assert listed(workload.counters["B"]) == [3] * 3
    assert warned(workload, "repeated") == (copies > 1)


def test_a_repeated_channel_is_not_summed(tmp_path):
    rows = long_rows(launch(1), {"SQ_WAVES": 1, "TCC_HIT[0]": 5})
    workload = read(write(tmp_path / "1_counter_collection.csv", rows * 2, V3_NAMES))
    assert listed(workload.counters["TCC_HIT[0]"]) == [5]
