"""Memory and sampled values, from synthetic files in each writer's layout."""

import json
import sqlite3
from contextlib import closing

import pytest

from tests.data.timeline import test_chrome
from tests.data.timeline.helpers import SECRET, read
from tests.data.timeline.test_rocprofv3 import T, write_csv, write_database, write_json
from tui.data.timeline import allocations
from tui.data.timeline.formats import chrome_samples

# Operation, agent, address, size, start and end. The fourth gets its address before the free of it returns.
RECORDS = [
    ("ALLOCATE", 2, 0xA0, 100, 1, 2),
    ("VMEM_ALLOCATE", 2, 0xA0, 7, 3, 4),
    ("ALLOCATE", 3, 0xB0, 50, 5, 6),
    ("ALLOCATE", 2, 0xA0, 30, 9, 12),
    ("FREE", None, 0xA0, 0, 10, 20),
    ("FREE", None, 0, 0, 21, 22),
    ("FREE", None, 0xC0, 0, 23, 24),
    ("VMEM_FREE", None, 0xA0, 0, 25, 26),
]


def tracks(timeline):
    return {one.name: list(zip(one.time.tolist(), one.value.tolist(), strict=True)) for one in timeline.counter_tracks}


def memory(ts, allocated, reserved=0, device=-1, pid=2, tid=5):
    args = {
        "Total Allocated": allocated,
        "Total Reserved": reserved,
        "Device Id": device,
        "Device Type": 1 * (device >= 0),
    }
    return {"ph": "i", "cat": "cpu_instant_event", "name": "[memory]", "pid": pid, "tid": tid, "ts": ts, "args": args}


def chrome(folder, *events):
    return read(test_chrome.write(folder, [test_chrome.span("cpu_op", "aten::mm", 0, 99), *events]))


def add_tables(path, **tables):
    with closing(sqlite3.connect(path)) as database, database:
        for name, (columns, *rows) in tables.items():
            database.execute(f"DROP TABLE IF EXISTS {name}")
            database.execute(f"CREATE TABLE {name} ({columns})")
            database.executemany(f"INSERT INTO {name} VALUES ({', '.join('?' * len(rows[0]))})", rows)
    return path


def csv_with(folder, records):
    lines = [
        f"MEMORY_ALLOCATION_{name},{f'Agent {agent}' if agent else ''},{size},0x{address:016x},{T + start},{T + end}\n"
        for name, agent, address, size, start, end in records
    ]
    header = "Operation,Agent_Id,Allocation_Size,Address,Start_Timestamp,End_Timestamp\n"
    (folder / "9_memory_allocation_trace.csv").write_text(header + "".join(lines))
    return write_csv(folder)


def json_with(folder, records):
    path = write_json(folder)
    content = json.loads(path.read_text())
    (process,) = content["rocprofiler-sdk-tool"]
    kinds = process["strings"]["buffer_records"]
    kinds.append({"kind": "MEMORY_ALLOCATION", "operations": [f"MEMORY_ALLOCATION_{one[0]}" for one in records]})
    process["agents"].append({"id": {"handle": 53}, "type": 2, "logical_node_id": 3})
    process["buffer_records"]["memory_allocation"] = [
        {"kind": len(kinds) - 1, "operation": number, "agent_id": {"handle": 50 + agent if agent else 0}}
        | {"address": f"0x{address:016x}", "allocation_size": size}
        | {"start_timestamp": T + start, "end_timestamp": T + end}
        for number, (_, agent, address, size, start, end) in enumerate(records)
    ]
    path.write_text(json.dumps(content))
    return path


def database_with(folder, records, guids=("a",), category="MEMORY_ALLOCATION"):
    rows = [
        (guid, category, "FREE" if "FREE" in name else "ALLOC", "VIRTUAL" if "VMEM" in name else "REAL",
         agent and "GPU", agent, address, size, T + start, T + end)
        for guid in guids
        for name, agent, address, size, start, end in records
    ]  # fmt: skip
    table = ["guid, category, type, level, agent_type, agent_log_index, address, size, start, end", *rows]
    return add_tables(write_database(folder, guids), memory_allocations=table, rocpd_memory_allocate=table)


@pytest.mark.parametrize("write", [csv_with, json_with, database_with])
def test_frees_are_matched_by_address(tmp_path, write):
    timeline = read(write(tmp_path, RECORDS))
    assert tracks(timeline) == {
        "GPU 2 allocated": [(2, 100), (4, 107), (10, 7), (12, 37), (25, 30)],
        "GPU 3 allocated": [(6, 50)],
    }
    assert ["1 free without a recorded allocation" in warning for warning in timeline.warnings] == [True]


def test_an_address_that_is_used_again_counts_once(tmp_path):
    timeline = read(csv_with(tmp_path, [RECORDS[0], RECORDS[3]]))
    assert timeline.counter_tracks[0].bounds[1] == 100
    assert tracks(timeline)["GPU 2 allocated"][-1] == (12, 30)
    assert "without a recorded free" in timeline.warnings[0]


def test_allocations_as_a_spreadsheet_saves_them(tmp_path):
    path, saved = csv_with(tmp_path, RECORDS), tmp_path / "9_memory_allocation_trace.csv"
    expected = read(path)
    saved.write_text("\ufeffMy run\n" + saved.read_text().replace(",", ";") + ";;;;;\n", newline="\r\n")
    assert (tracks(read(path)), read(path).warnings) == (tracks(expected), expected.warnings)


def test_each_process_has_its_own_addresses(tmp_path):
    timeline = read(database_with(tmp_path, RECORDS[:1], guids=("a", "b")))
    assert tracks(timeline) == {f"GPU 2 allocated (process {number})": [(2, 100)] for number in (1, 2)}


def test_a_csv_set_of_several_processes_is_not_guessed(tmp_path):
    path = csv_with(tmp_path, RECORDS)
    with (tmp_path / "9_hip_api_trace.csv").open("a") as calls:
        calls.write(f"HIP_RUNTIME_API,hipFree,10,8,1,{T},{T + 5}\n")
    assert not read(path).counter_tracks
    assert "which process each address" in read(path).warnings[0]


def test_allocations_whose_frees_were_not_written_are_left_out(tmp_path):
    assert not read(database_with(tmp_path, RECORDS[:1], category="rocm_memory_allocate")).counter_tracks


@pytest.mark.parametrize(("in_use", "unit"), [(300, "MB"), (300_000_000, "Bytes")])
def test_readings_that_share_an_event(tmp_path, in_use, unit):
    quantities = [("device_power", "W"), ("device_busy_mm", "%"), ("device_memory_usage", "MB")]
    taken = {1: (200, 65535, in_use), 2: (650, 65535, in_use)}
    path = add_tables(
        write_database(tmp_path),
        rocpd_info_agent=["guid, id, type, logical_index", ("a", 9, "GPU", 2)],
        rocpd_info_pmc=["guid, id, agent_id, name, units", *(("a", n, 9, *one) for n, one in enumerate(quantities))],
        rocpd_pmc_event=[
            "guid, event_id, pmc_id, value",
            *(("a", e, *one) for e in taken for one in enumerate(taken[e])),
        ],
        rocpd_sample=["guid, event_id, track_id, timestamp", *(("a", e, n, T + e) for e in taken for n in range(3))],
        rocpd_track=["guid, id, name_id", ("a", 0, 0)],
        rocpd_string=["guid, id, string", ("a", 0, "device_power")],
    )
    timeline = read(path)
    assert [(one.name, one.unit) for one in timeline.counter_tracks] == [
        ("GPU 2 memory usage", unit),
        ("GPU 2 power", "W"),
    ]
    assert tracks(timeline)["GPU 2 power"] == [(1, 200), (2, 650)]


def test_pytorch_memory_keeps_a_peak_that_lasts_no_time(tmp_path):
    events = memory(3, 8), memory(2, 90, 128, 1), memory(2, 10, 128, 1), memory(1, 5, 64, 1), memory(4, "x")
    timeline = chrome(tmp_path, *events)
    assert tracks(timeline) == {
        "cuda:1 allocated": [(1000, 5), (2000, 90), (2000, 10)],
        "cuda:1 reserved": [(1000, 64), (2000, 128)],
        "cpu allocated": [(3000, 8)],
    }
    assert "without a time or a total" in timeline.warnings[0]


def test_pytorch_memory_of_merged_ranks(tmp_path):
    timeline = chrome(tmp_path, memory(1, 5, device=0, pid="[TP00] 2"), memory(2, 7, device=0, pid="[TP01] 2"))
    assert tracks(timeline) == {"cuda:0 allocated (TP00)": [(1000, 5)], "cuda:0 allocated (TP01)": [(2000, 7)]}


def test_counter_events_give_only_their_numbers(tmp_path):
    counters = [("queue", {"value": 2.5}), ("bw", {"in": 1, "out": 2, "token": SECRET, "on": True}), ("odd", [1])]
    timeline = chrome(tmp_path, *({"ph": "C", "name": name, "ts": 1, "args": args} for name, args in counters))
    assert tracks(timeline) == {"bw in": [(1000, 1)], "bw out": [(1000, 2)], "queue": [(1000, 2.5)]}


def test_past_a_limit_the_events_still_open(tmp_path, monkeypatch):
    monkeypatch.setattr(chrome_samples, "MAX_SAMPLES", 1)
    monkeypatch.setattr(allocations, "MAX_RECORDS", 1)
    for timeline in chrome(tmp_path, memory(1, 5), memory(2, 6)), read(csv_with(tmp_path, RECORDS)):
        assert not timeline.counter_tracks
        assert "the limit" in timeline.warnings[0]


def test_allocations_of_another_run_are_left_out(tmp_path):
    timeline = read(csv_with(tmp_path, [("ALLOCATE", 2, 0xA0, 100, 10**13, 10**13 + 1)]))
    assert not timeline.counter_tracks
    assert "as if of another run" in timeline.warnings[0]
