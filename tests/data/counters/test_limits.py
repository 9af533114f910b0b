import sqlite3
from contextlib import closing

import pytest

from tests.data.counters.test_rocprofv3_json import process, save
from tests.data.synthetic import launch, long_rows, read, write
from tui.core.errors import InputError
from tui.data.counters import limits, parse
from tui.data.counters.scan import sizes


def test_a_recording_past_the_limit_is_refused_whole(tmp_path, monkeypatch):
    path = write(tmp_path / "pmc_perf.csv", [launch(n) | {"SQ_WAVES": 1, "SQ_INSTS": 2} for n in range(1500)])
    needed = 1500 * (2 + limits.LAUNCH_VALUES)
    for lower in (needed - 1, 100):
        monkeypatch.setattr(limits, "MAX_VALUES", lower)
        with pytest.raises(InputError, match=f"over the limit of {lower:,} values"):
            read(path)
    monkeypatch.setattr(limits, "MAX_VALUES", needed)
    assert len(read(path).dispatches) == 1500


COUNTERS = {"SQ_WAVES": 1, "TCC_HIT[0]": 3, "SQ_INSTS": 2}


def wide(folder):
    return write(folder / "pmc_perf.csv", [launch(n) | COUNTERS for n in range(50)]), 50 * 42


def long(folder):
    """Two passes, each of which is inside the limit."""
    for run, counters in enumerate((COUNTERS, {"GRBM_COUNT": 1, "SQ_CYCLES": 2})):
        rows = [row for n in range(50) for row in long_rows(launch(n, run=run), counters)]
        write(folder / f"results_pmc_perf_{run}.csv", rows)
    return folder, 100 * 43


def json(folder):
    return save(folder / "1_results.json", process({"SQ_WAVES": [1, 2], "SQ_INSTS": [3]})), 2 * 43


def database(folder):
    """Half of its kernels have counters, each with two instances."""
    with closing(sqlite3.connect(folder / "1_results.db")) as file, file:
        file.executescript("""
            CREATE TABLE rocpd_info_pmc (id, name);
            CREATE TABLE rocpd_kernel_dispatch (event_id);
            CREATE TABLE rocpd_pmc_event (event_id, pmc_id);
            CREATE VIEW counters_collection AS SELECT event_id AS dispatch_id, 2 AS agent_id, 'k' AS kernel_name,
                event_id AS start, event_id + 1 AS "end", name AS counter_name, count(*) AS value
                FROM rocpd_pmc_event JOIN rocpd_info_pmc ON id = pmc_id GROUP BY event_id, name;
        """)
        file.executemany("INSERT INTO rocpd_info_pmc VALUES (?, ?)", enumerate(COUNTERS))
        file.executemany("INSERT INTO rocpd_kernel_dispatch VALUES (?)", zip(range(100)))
        file.executemany("INSERT INTO rocpd_pmc_event VALUES (?, ?)", [(n // 6, n % 3) for n in range(300)])
    return folder / "1_results.db", 50 * 43


@pytest.mark.parametrize("layout", [wide, long, json, database])
def test_too_many_values_are_counted_and_not_parsed(tmp_path, monkeypatch, layout):
    path, needed = layout(tmp_path)
    monkeypatch.setattr(limits, "_QUICK_BYTES", 0)
    monkeypatch.setattr(sizes, "_OTHER_LINES", 1)
    monkeypatch.setattr(limits, "MAX_VALUES", needed)
    assert read(path).counters["SQ_WAVES"][0] > 0
    monkeypatch.setattr(limits, "MAX_VALUES", needed - 1)
    monkeypatch.setattr(parse, "_scan", None)
    with pytest.raises(InputError, match="over the limit"):
        read(path)


def test_only_a_wide_file_may_have_more_per_channel_values_than_others(tmp_path, monkeypatch):
    monkeypatch.setattr(parse, "MAX_GATHERED_CHANNEL_VALUES", 100)
    counters = {"SQ_WAVES": 1} | {f"TCC_HIT[{n}]": n for n in range(51)}
    rows = [launch(n) | counters for n in range(2)]
    assert read(write(tmp_path / "wide/pmc_perf.csv", rows)).counters["TCC_HIT[7]"].tolist() == [7, 7]
    rows = [row for n in range(2) for row in long_rows(launch(n), counters)]
    with pytest.raises(InputError, match="51 counters of 2 dispatches are over the limit"):
        read(write(tmp_path / "long/pmc_perf.csv", rows)).counters["TCC_HIT[7]"]
