import csv
import io
import json

import pytest

from tests.analysis.counters.workloads import engine_of
from tests.cli.test_compare import analyze, run_of  # noqa: F401
from tests.data.synthetic import MI300X, launch, write
from tui.analysis.compare.what_changed import WhatChanged
from tui.analysis.compare.what_changed_report import noise_notes
from tui.analysis.counters.selection import Selection


def gemm_run(folder, ns, vgprs):
    write(folder / "sysinfo.csv", [MI300X])
    launches = [("__amd_rocclr_fillBufferAligned", 90_000, 8, 90), ("gemm", ns, vgprs, 50), ("scale", 3000, 16, 10)]
    rows = [
        launch(n, name, time) | {"Arch_VGPR": registers, "TCC_HIT_sum": hits, "TCC_MISS_sum": 100 - hits}
        for n, (name, time, registers, hits) in enumerate(launches)
    ]
    write(folder / "pmc_perf.csv", rows)
    return folder


@pytest.fixture
def both(tmp_path):
    return ["-p", gemm_run(tmp_path / "old", 37_500, 48), "-p", gemm_run(tmp_path / "new", 20_100, 120)]


def rows_of(result):
    return list(csv.DictReader(io.StringIO(result.out)))


def test_what_changed_is_of_the_costliest_paired_kernel(analyze, both):  # noqa: F811
    new = json.loads(analyze(*both, "--format", "json").out)["workloads"][1]
    values = [(metric["baseline_value"], metric["value"]) for metric in new["what_changed"]]
    assert new["what_changed_kernel"] == "gemm" and values == [(37_500, 20_100), (48, 120)]
    text = analyze(*both, "-b", "changes").out
    assert "What changed in gemm" in text and "Of 3 kernels, this is the costliest" in text
    picked = analyze(*both, "-b", "changes", "-k", 1, 2).out
    assert "What changed in gemm" in picked and "What changed in scale" in picked


def test_unpaired_kernels_are_not_compared(analyze, tmp_path):  # noqa: F811
    old, new = run_of(tmp_path / "old", a=8000, b=2000), run_of(tmp_path / "new", c=4000, d=3000)
    assert "No kernel has a partner" in analyze("-p", old, "-p", new, "-b", "changes").out


@pytest.mark.parametrize("name", ["table", "markdown", "csv", "json"])
def test_a_mean_of_launch_properties_says_so(analyze, both, name):  # noqa: F811
    words = [*both[:2], "-b", "VGPRs", "--format", name]
    assert "mean over 3 different kernels" in analyze(*words).out
    assert "different kernels" not in analyze(*words, "-k", 0).out


@pytest.mark.parametrize("changed", [{"cured": ("atomic contention",)}, {"caught": ("spills",)}, {"timed": False}])
def test_no_significant_change_is_said_only_when_true(changed):
    side = Selection(engine_of(["k"]))
    assert "No significant change" in noise_notes(WhatChanged({}, 9), side, side)[0]
    assert "No significant change" not in noise_notes(WhatChanged({}, 9, **changed), side, side)[0]


def test_a_block_adds_columns_to_the_dispatches(analyze, both):  # noqa: F811
    words = [*both[:2], "-b", "2.1.20", "--list-stats", "--format"]
    assert [[*row.values()][-1] for row in rows_of(analyze(*words, "csv"))] == ["90", "50", "10"]
    dispatches = json.loads(analyze(*words, "json").out)["workloads"][0]["dispatches"]
    assert [dispatch["metrics"] for dispatch in dispatches] == [{"2.1.20": value} for value in (90, 50, 10)]
    assert "| 1024 | 256 | 50 |" in analyze(*words, "markdown").out
    assert "Group  2.1.20 L2 Cache Hit Rate" in analyze(*words, "table").out


@pytest.mark.parametrize("sample", ["problem", "timeline", "thread-trace"])
def test_csv_marks_synthetic_rows_in_its_last_column(analyze, samples, sample):  # noqa: F811
    rows = rows_of(analyze("-p", samples / sample, "--format", "csv"))
    assert {[*row.items()][-1] for row in rows} == {("synthetic", "True")}


def test_csv_of_measured_data_has_no_such_column(analyze, both):  # noqa: F811
    assert "synthetic" not in rows_of(analyze(*both, "-b", 0, "--format", "csv"))[0]


def test_dispatches_leave_out_a_misreported_split_of_registers(analyze, tmp_path):  # noqa: F811
    write(tmp_path / "sysinfo.csv", [MI300X])
    write(tmp_path / "pmc_perf.csv", [launch(0) | {"Arch_VGPR": 40, "Accum_VGPR": 128, "SQ_WAVES": 4}])
    (row,) = rows_of(analyze("-p", tmp_path, "--list-stats", "--format", "csv"))
    assert (row["vgprs"], row["agprs"], row["vector_registers"]) == ("", "", "168")
