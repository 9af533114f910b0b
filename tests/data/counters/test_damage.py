import gzip
import random

import pytest

from tests.data.synthetic import V1_NAMES, kernels, launch, listed, read, warned, write, write_pass
from tui.core.errors import InputError


def wide(folder, name="pmc_perf.csv", **changes):
    """Three dispatches; a change gives a column's three cells."""
    rows = [launch(n, ns=101 + n) | {"A": 10 + n, "B": 20.5 + n} for n in range(3)]
    return write(folder / name, [row | {c: cells[n] for c, cells in changes.items()} for n, row in enumerate(rows)])


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: b"\xef\xbb\xbf" + text,
        lambda text: text.replace(b"\n", b"\r\n"),
        lambda text: text.rstrip(),
        lambda text: text + b"\n,,,,,,,,,\n",
    ],
    ids=["bom", "crlf", "no final line break", "empty rows"],
)
def test_a_resaved_file_reads_the_same(folder, resave):
    for path in (wide(folder), folder / "sysinfo.csv"):
        path.write_bytes(resave(path.read_bytes()))
    workload = read(folder)
    assert listed(workload.dispatches.id) == [0, 1, 2]
    assert listed(workload.counters["B"]) == [20.5, 21.5, 22.5]
    assert (workload.gpu.xcds, workload.warnings) == (8, ())


@pytest.mark.parametrize(
    ("resave", "cause"),
    [
        (lambda text: text.decode().encode("utf-16"), "not UTF-8"),
        (lambda text: text.splitlines()[0], "only a header"),
        (lambda text: b"", "empty"),
    ],
)
def test_an_unusable_file_is_named_with_the_cause(folder, resave, cause):
    path = wide(folder)
    path.write_bytes(resave(path.read_bytes()))
    with pytest.raises(InputError, match=f"pmc_perf.csv: .*{cause}"):
        read(folder)


@pytest.mark.parametrize("column", ["A", "Dispatch_ID", "GPU_ID", "Grid_Size", "Start_Timestamp", "Kernel_Name"])
def test_an_empty_column_costs_only_itself(folder, column):
    wide(folder, **{column: [""] * 3})
    workload = read(folder)
    assert listed(workload.dispatches.id) == [0, 1, 2]
    assert listed(workload.counters["B"]) == [20.5, 21.5, 22.5]
    assert ("A" in workload.counters) == (column != "A")


@pytest.mark.parametrize("cell", ["#VALUE!", "inf"])
def test_a_stray_non_number_costs_one_cell(folder, cell):
    wide(folder, A=[10, cell, 12])
    workload = read(folder)
    assert listed(workload.counters["A"]) == [10, None, 12]
    assert listed(workload.counters["B"]) == [20.5, 21.5, 22.5]
    assert warned(workload, "pmc_perf.csv", cell)


def test_fractional_timestamps_keep_every_digit(folder):
    starts = ["12073201000180193.0", "12073201000180193.25", "1.2073201000180193e+16"]
    wide(folder, Start_Timestamp=starts, End_Timestamp=["12073201000180196.0"] * 3)
    assert listed(read(folder).dispatches.duration_ns) == [3, 2.75, 3]


@pytest.mark.parametrize(
    ("start", "end"),
    [
        ("8.1097E+14", "8.1097E+14"),
        ("8.1097E+14", "8.1098E+14"),
        ("810970000000000", "810980000000000"),
        ("1234570000000", "1234580000000"),
        ("123457000000", "123458000000"),
    ],
)
def test_rounded_timestamps_give_no_duration_unless_another_file_has_it(folder, start, end):
    wide(folder, Start_Timestamp=[start] * 3, End_Timestamp=[end] * 3)
    workload = read(folder)
    assert listed(workload.dispatches.duration_ns) == [None] * 3
    assert warned(workload, "pmc_perf.csv", "spreadsheet")
    write(folder / "timestamps.csv", [launch(n + 1, ns=7 + n) for n in range(3)])
    assert listed(read(folder).dispatches.duration_ns) == [7, 8, 9]


@pytest.mark.parametrize(("suffix", "lost"), [("csv", 4), ("csv", 40), ("csv.gz", 12), ("csv.gz", 50)])
def test_a_truncated_pass_keeps_its_whole_rows(folder, suffix, lost):
    write_pass(folder / f"results_pmc_perf_0.{suffix}", "aaa", "X", [1, 2, 3])
    path = write_pass(folder / f"results_pmc_perf_1.{suffix}", "aaa", "Y", [1000, 2000, 3000])
    path.write_bytes(path.read_bytes()[:-lost])
    workload = read(folder)
    assert listed(workload.counters["X"]) == [1, 2, 3]
    assert listed(workload.counters["Y"]) == [1000, 2000, None]
    assert warned(workload, path.name)


def test_missing_and_empty_passes_are_named(folder):
    write_pass(folder / "results_pmc_perf_0.csv", "a", "X", [1])
    (folder / "results_pmc_perf_2.csv.gz").write_bytes(b"\x1f\x8b\x08")
    (folder / "perfmon").mkdir()
    (folder / "perfmon" / "pmc_perf_3.yaml").touch()
    workload = read(folder)
    assert listed(workload.counters["X"]) == [1]
    assert warned(workload, "results_pmc_perf_1.csv", "results_pmc_perf_3.csv", "missing")
    assert warned(workload, "results_pmc_perf_2.csv.gz")


def test_a_folder_gzipped_whole_reads_the_same(folder):
    write_pass(folder / "results_pmc_perf_0.csv", "a", "X", [1])
    write(folder / "roofline.csv", [{"device": 0, "HBMBw": 4000}])
    write(folder / "perfmon" / "pmc_perf_0.yaml", [{"pmc": "X"}])
    for path in list(folder.rglob("*.*")):
        path.with_name(f"{path.name}.gz").write_bytes(gzip.compress(path.read_bytes()))
        path.unlink()
    workload = read(folder)
    assert (workload.gpu.xcds, workload.ceilings, workload.warnings) == (8, {"HBMBw": 4000}, ())


def test_a_row_of_totals_is_no_dispatch(folder):
    path = wide(folder)
    path.write_text(path.read_text() + ",Total,,,,,,,33,64.5\n")
    workload = read(folder)
    assert listed(workload.counters["A"]) == [10, 11, 12]
    assert warned(workload, "skipped 1 row")


def test_separators_in_a_number_are_not_guessed_at(folder):
    wide(folder, A=[10, "1,234", 12])
    workload = read(folder)
    assert listed(workload.counters["A"]) == [10, None, 12]
    assert warned(workload, "1,234", "no separators")


def test_a_lone_file_that_cannot_be_read_says_why(tmp_path):
    path = wide(tmp_path, "result.csv")
    with pytest.raises(InputError, match="Not a gzipped file"):
        read(path.rename(tmp_path / "result.csv.gz"))


def test_kernel_names_stay_text(folder):
    names = ['=SUM(1,"2")', "[bold]\x1b[31m", "NA"]
    wide(folder, Kernel_Name=names)
    assert kernels(read(folder)) == names


@pytest.mark.parametrize("seed", range(40))
def test_random_damage_gives_a_workload_or_an_input_error(folder, seed):
    chance = random.Random(seed)
    files = [wide(folder, **{"T[0]": [1, 2, 3]}), wide(folder, "timestamps.csv"), folder / "sysinfo.csv"]
    if seed % 2:
        files = [write_pass(folder / f"results_pmc_perf_{n}.csv", "abc", f"C[{n}]", [1, 2, 3]) for n in range(2)]
    for path in files:
        content = bytearray(path.read_bytes())
        for _ in range(3):
            place = chance.randrange(len(content))
            content[place : place + chance.randrange(9)] = chance.choice(
                [b"", b'"', b",", b"\n", b"\0", b"\xff", b"e9"]
            )
        path.write_bytes(content)
    try:
        workload = read(folder)
    except InputError as error:
        assert ".csv" in str(error) and "\n" not in str(error)
    else:
        assert {len(column) for column in workload.counters.values()} <= {len(workload.dispatches)}
        assert not (workload.dispatches.duration_ns <= 0).any()


def test_a_start_of_zero_is_no_duration_unless_the_clock_starts_there(folder):
    wide(folder, Start_Timestamp=[0, 0, 500], End_Timestamp=[9_595_697_983_585, 400, 800])
    workload = read(folder)
    assert listed(workload.dispatches.duration_ns) == [None, 400, 300]
    assert warned(workload, "pmc_perf.csv", "timestamps are missing")


def test_a_cut_between_rows_shows_against_a_side_file_but_not_against_the_times(folder):
    wide(folder)
    write(folder / "timestamps.csv", [launch(n) for n in range(5)])
    assert read(folder).warnings == ()
    write(folder / "SQ_LEVEL_WAVES.csv", [launch(n) | {"SQ_ACCUM_PREV_HIRES": 9} for n in range(5)])
    assert warned(read(folder), "pmc_perf.csv: lacks 2 dispatches of those in SQ_LEVEL_WAVES.csv")


def test_a_cell_cut_in_a_small_file_is_not_believed(folder):
    wide(folder)
    (folder / "roofline.csv").write_text("device,L2Bw,HBMBw,L1Bw\n0,9000,13")
    (folder / "sysinfo.csv").write_text("gpu_model,gpu_arch,max_sclk,num_xcd\nMI300X,gfx942,2")
    workload = read(folder)
    assert (workload.ceilings, workload.gpu.clock_mhz) == ({"L2Bw": 9000}, 2100)
    assert warned(workload, "roofline.csv: is cut short") and warned(workload, "sysinfo.csv: is cut short")


@pytest.mark.parametrize("kept", [0, 30, -4])
def test_a_kill_while_joining_leaves_the_passes_to_read(folder, kept):
    wide(folder, "pmc_perf_0.csv")
    joined = wide(folder)
    joined.write_bytes(joined.read_bytes()[:kept])
    workload = read(folder)
    assert listed(workload.counters["B"]) == [20.5, 21.5, 22.5]
    assert warned(workload, "pmc_perf.csv: is unfinished")


def test_side_files_without_their_table_are_one_recording_timed_by_the_timing_run(folder):
    for name in ("SQ_LEVEL_WAVES", "SQ_IFETCH_LEVEL"):
        row = launch(0, ns=10**9) | {"DispatchNs": 1, name: 5, "SQ_ACCUM_PREV_HIRES": 9}
        write(folder / f"{name}.csv", [row], V1_NAMES)
    assert warned(read(folder), "timestamps.csv: missing")
    write(folder / "timestamps.csv", [launch(0, ns=70)], V1_NAMES)
    workload = read(folder)
    assert (listed(workload.dispatches.duration_ns), listed(workload.counters["SQ_LEVEL_WAVES_ACCUM"])) == ([70], [9])
    assert warned(workload, "pmc_perf.csv: missing")


@pytest.mark.parametrize("name", ["k(a, b)", "k(a)", 'k<""x"">(a, b)'])
@pytest.mark.parametrize("name_is_last", [False, True])
def test_any_change_to_one_row_costs_at_most_that_row(folder, name, name_is_last):
    def row(number, name):
        cells = [number, 0, 64, 64, 100 * number + 1, 100 * number + 9, 10 + number]
        cells.insert(len(cells) if name_is_last else 1, name)
        return ",".join(map(str, cells))

    head = ["Dispatch_ID", "GPU_ID", "Grid_Size", "Workgroup_Size", "Start_Timestamp", "End_Timestamp", "SQ_WAVES"]
    head.insert(len(head) if name_is_last else 1, "Kernel_Name")
    rows = [row(number, f'"{name}"') for number in range(6)]
    for at in range(1, len(rows[2]) + 1):
        for damaged in (rows[2][:at] + put + rows[2][at + cut :] for put, cut in (("", 1), (" ", 0), ('"', 0))):
            (folder / "pmc_perf.csv").write_text("\n".join([",".join(head), *rows[:2], damaged, *rows[3:], ""]))
            workload = read(folder)
            waves = dict(zip(listed(workload.dispatches.id), listed(workload.counters["SQ_WAVES"]), strict=True))
            assert {number: waves.get(number) for number in (0, 1, 3, 4, 5)} == {0: 10, 1: 11, 3: 13, 4: 14, 5: 15}
            assert len(waves) == 6 or warned(workload, "skipped 1 row"), damaged


def test_a_name_may_hold_a_line_break(folder):
    (folder / "pmc_perf.csv").write_text('Dispatch_ID,GPU_ID,Kernel_Name,SQ_WAVES\n0,0,"a,\nb",7\n1,0,c,8\n')
    assert listed(read(folder).counters["SQ_WAVES"]) == [7, 8]
