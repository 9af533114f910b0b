import gzip
import json
import re

import pytest

from tests.data.hiplog.logs import LEGACY, call, damaged, encoded, program, rocclr
from tui.cli import main
from tui.core.errors import InputError
from tui.data.hiplog.parser import LogParser
from tui.data.recording import ReadOptions
from tui.data.timeline.model import EventKind, Flag
from tui.kinds import discover


def timeline_of(path, content):
    path.write_bytes(content)
    return discover(path)[0].read(ReadOptions())


def analyzed(path, capsys):
    assert main(["analyze", "-p", str(path), "--format", "json"]) == 0
    return json.loads(capsys.readouterr().out)["workloads"][0]


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("a.log", bytes),
        ("a.gz", gzip.compress),
        ("nul.log", lambda text: b"a C string\0\n" + text),
        ("hip_77", lambda text: b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n")),
    ],
)
def test_analyze_counts_calls_errors_and_launches(tmp_path, capsys, name, save):
    (tmp_path / name).write_bytes(save(encoded(program())))
    report = analyzed(tmp_path, capsys)
    api = {row["name"]: (row["count"], row["sum_ns"], row["errors"]) for row in report["api"]}
    assert api["hipMalloc"] == (4, 130_000, 1) and api["hipDeviceSynchronize"][0] == 1
    assert [(row["name"], row["count"], row["sum_ns"]) for row in report["kernels"]] == [("transpose", 3, None)]
    assert "hipDeviceSynchronize" in report["warnings"][0]


def test_launches_are_linked_and_a_hang_is_unfinished(tmp_path):
    timeline = timeline_of(tmp_path / "a.log", encoded(program(600)))
    events = timeline.events
    assert {timeline.name_of(cause) for cause in events.cause[events.kind == EventKind.KERNEL]} == {"hipLaunchKernel"}
    last = len(events) - 1
    assert events.flags[last] == Flag.UNFINISHED
    assert timeline.details(last) == {"Line": f"{len(program(600)):,}", "Logged": "hipDeviceSynchronize (  )"}


def test_a_legacy_log(tmp_path):
    timeline = timeline_of(tmp_path / "a.log", encoded(LEGACY))
    assert list(zip(timeline.events.start, timeline.events.end, strict=True)) == [(0, 700), (1000, 1300), (1100, 1100)]
    assert timeline.failure_of(1) == "hipErrorInvalidValue" and timeline.events.cause[2] == 1


def test_what_is_not_a_trace(tmp_path):
    (tmp_path / "sysinfo.csv").write_text("")
    for name in ("log.txt", "notes.md"):
        (tmp_path / name).write_bytes(encoded(program()))
    (tmp_path / "app").write_bytes(b"\x7fELF\0\0" + encoded(program()))
    (tmp_path / "job.out").write_bytes(encoded(["hip is fine", rocclr("hsa_init failed", level=1)]))
    with pytest.raises(InputError):
        discover(tmp_path)


@pytest.mark.parametrize("seed", range(10))
def test_a_damaged_log_opens(tmp_path, seed):
    timeline = timeline_of(tmp_path / "a.log", encoded(program(30)) + damaged(seed))
    assert all(timeline.details(event)["Line"] for event in range(len(timeline.events)))


def test_every_real_log_agrees_with_the_live_figures(shared, capsys):
    for path in (path for name in ("hip-legacy", "amd-log") for path in (shared / "corpus/traces" / name).glob("*/*")):
        parser, report = LogParser(), analyzed(path, capsys)
        parser.feed(path.read_bytes().splitlines())
        live = {api.name: (api.calls, api.errors, api.sum_ns) for api in parser.shapes.apis.values() if api.calls}
        assert {row["name"]: (row["count"], row["errors"], row["sum_ns"] or 0) for row in report["api"]} == live, path
        assert sum(row["count"] for row in report["kernels"]) == sum(parser.usage.launches().values()), path


def tracks_of(timeline):
    return {one.name: list(zip(one.time.tolist(), one.value.tolist(), strict=True)) for one in timeline.counter_tracks}


def test_memory_counts_from_an_allocations_end_to_its_frees_start(tmp_path, capsys):
    mb, timeline = 1 << 20, timeline_of(tmp_path / "a.log", encoded(program()))
    steps = [(40, mb), (1040, 2 * mb), (1300, mb), (2040, 2 * mb), (2300, mb)]  # the failed allocation adds nothing
    assert tracks_of(timeline) == {"device allocated": [(1000 * us, size) for us, size in steps]}
    assert main(["analyze", "-p", str(tmp_path)]) == 0
    assert "allocated on device at 1.04 ms" in capsys.readouterr().out


def test_each_process_and_kind_of_memory_has_its_own_track(tmp_path):
    other = "[pid:42 tid: 0x7f09]"
    lines = [
        *call("hipHostMalloc", "0x7ffe00, 64, 0", values="0x9000", us=1000),
        *call("hipMalloc", "0x7ffe00, 100", values="0x5000", us=1100),
        *call("hipMalloc", "0x7ffe00, 7", values="0x5000", us=1200, ids=other),
        *call("hipFree", "0x7000", us=1300),
        *call("hipFree", "0x5000", us=1400, ids=other),
        *call("hipMalloc", "0x7ffe00, 9", us=1500),
    ]
    timeline = timeline_of(tmp_path / "a.log", encoded(lines))
    assert tracks_of(timeline) == {
        "device allocated (pid 41)": [(110_000, 100)],
        "device allocated (pid 42)": [(210_000, 7), (400_000, 0)],
        "host (pinned) allocated (pid 41)": [(10_000, 64)],
    }
    assert "leaves out 1 allocation that cannot be matched with a free" in timeline.warnings[-1]


def test_memory_in_a_log_without_times_follows_the_order_of_calls(tmp_path):
    lines = [re.sub(r" @\d+| \+\d+ ns", "", line) for line in LEGACY[:3]]
    lines += ["<<hip-api pid:7 tid:1.2 hipFree (0x6000)", "  hip-api pid:7 tid:1.2 hipFree  ret= 0 (hipSuccess)>>"]
    assert tracks_of(timeline_of(tmp_path / "a.log", encoded(lines))) == {"device allocated": [(0, 64), (1000, 0)]}


def test_a_reset_frees_the_device_memory_of_its_process(tmp_path):
    lines = [
        *call("hipMalloc", "0x7ffe00, 7", values="0x5000", us=1000, ids="[pid:9 tid: 0x7f09]"),
        *call("hipMalloc", "0x7ffe00, 100", values="0x5000", us=1100),
        *call("hipDeviceReset", "", us=1200),
        *call("hipMalloc", "0x7ffe00, 30", values="0x6000", us=1300),
    ]
    tracks = tracks_of(timeline_of(tmp_path / "a.log", encoded(lines)))
    assert [(name, [size for _, size in steps]) for name, steps in tracks.items()] == [
        ("device allocated (pid 9)", [7]),
        ("device allocated (pid 41)", [100, 0, 30]),
    ]


def test_without_addresses_memory_in_use_is_unknown(tmp_path):
    timeline = timeline_of(tmp_path / "a.log", encoded(call("hipMalloc", "0x7ffe00, 9", us=1500)))
    assert not timeline.counter_tracks and "unknown: the log has no address for 1 allocation" in timeline.warnings[-1]
