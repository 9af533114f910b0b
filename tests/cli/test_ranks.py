import csv
import io
import json

import pytest

from tests.cli.test_compare import analyze  # noqa: F401
from tests.cli.test_gate import MS, torch_trace, trace
from tests.data.synthetic import MI300X, launch, write
from tui.core.kernels.collectives import is_collective


def job(folder, ranks=(3, 1, 0, 2), late=1, name="node1_{pid}.1735610000123456789.pt.trace.json"):
    """Every rank takes 16 ms in all: the others wait for the late one in the collective."""
    for place, rank in enumerate(ranks):
        work = 15 if rank == late else 10
        launches = [("gemm", work), ("ncclDevKernel_Generic(ncclDevComm*)", 16 - work)]
        torch_trace(folder / name.format(pid=4100 + place, place=place, rank=rank), launches, rank, len(ranks))


@pytest.fixture
def runs(analyze, tmp_path):  # noqa: F811
    return lambda: json.loads(analyze("-p", tmp_path, "--format", "json").out).get("ranks", [])


def stragglers(runs):
    return [run["kernels"][0]["straggler"] for run in runs()]


@pytest.mark.parametrize("name", ["h_{pid}.1735610000123456789.pt.trace.json", "rank{place}.json", "h{place}/t.json"])
def test_recorded_ranks_come_before_paths_and_waiting_is_left_out(runs, tmp_path, name):
    job(tmp_path, late=3, name=name)
    ((total, gemm, collective),) = [run["kernels"] for run in runs()]
    assert (total["straggler"], total["excess_pct"], gemm["straggler"]) == (3, 50, 3)
    assert (collective["collective"], collective["straggler"]) == (True, None)


def test_runs_and_profiled_steps_are_kept_apart(runs, tmp_path):
    job(tmp_path / "run1", late=2)
    job(tmp_path / "run2", late=0, name="rank{rank}/step1.json")
    job(tmp_path / "run2", late=3, name="rank{rank}/step2.json")
    assert stragglers(runs) == [2, 0, 3]


def test_different_programs_are_not_ranks_of_one(runs, tmp_path):
    torch_trace(tmp_path / "resnet/t.json", [("conv", 1)], 0)
    torch_trace(tmp_path / "bert/t.json", [("attention", 9)], 1)
    assert runs() == []


@pytest.mark.parametrize(("arch", "expected"), [("gfx942", 1), ("gfx90a", 0)])
def test_counters_of_different_architectures_are_not_ranks(runs, tmp_path, arch, expected):
    for gpu, (name, spec) in enumerate({"mi300": MI300X, "mi200": MI300X | {"gpu_arch": arch}}.items()):
        write(tmp_path / name / "sysinfo.csv", [spec])
        row = launch(0, ns=(1 + gpu) * MS, gpu=gpu) | {"PID": 4100 + gpu, "SQ_WAVES": 4}
        write(tmp_path / name / "pmc_perf.csv", [row])
    assert len(runs()) == expected


@pytest.mark.parametrize(("apart_ms", "expected"), [(0, [2]), (100, [])])
def test_processes_are_ranks_only_if_they_ran_side_by_side(runs, tmp_path, apart_ms, expected):
    for place, pid in enumerate((998, 999, 1001)):
        trace(tmp_path / f"{pid}_kernel_trace.csv", [("k", 9 if pid == 1001 else 6)], start=place * apart_ms * MS)
    assert stragglers(runs) == expected


def test_the_ranks_block_in_each_format(analyze, tmp_path):  # noqa: F811
    job(tmp_path / "job")
    words = ["-p", tmp_path / "job", "-b", "Ranks", "--format"]
    for name in ("table", "markdown"):
        text = analyze(*words, name).out
        assert "Rank 1 is the straggler" in text and "4101" in text and "4100" not in text
    rows = list(csv.DictReader(io.StringIO(analyze(*words, "csv").out)))
    assert [row["sum_ns"] for row in rows[:4]] == ["10000000", "15000000", "10000000", "10000000"]
    assert json.loads(analyze(*words, "json").out)["ranks"][0]["kernels"][0]["straggler"] == 1
    assert "several ranks" in analyze("-p", next((tmp_path / "job").iterdir()), "-b", "ranks", status=2).err


def test_collectives_are_known_by_their_own_names():
    waiting = [
        "ncclKernel_SendRecv_RING_SIMPLE_Sum_int8_t(ncclDevComm*)", "void rcclGenericKernel<4, false>(int)",
        "mscclKernel_Sum_half_LL", "void vllm::cross_device_reduce_2stage<half, 8>(int)", "mscclpp::allreduce7",
        "quickreduce::allreduce_prototype_twoshot<X>", "void (anonymous namespace)::oneShotAllReduceKernel<8>()",
        "aiter::reduce_scatter_first_dim", "deep_ep::intranode::dispatch<8>",
    ]  # fmt: skip
    working = ["small_reduce", "at::native::reduce_kernel<AllReduceOp>", "pack(ncclComm*)", "warpAllReduceSum",
               "scatter_gather_kernel", "step_dispatch", "syncclock"]  # fmt: skip
    assert [name for name in waiting + working if is_collective(name)] == waiting


def test_ranks_given_one_by_one_with_mixed_paths(analyze, tmp_path, monkeypatch):  # noqa: F811
    job(tmp_path, ranks=(0, 1), name="t{rank}.json")
    monkeypatch.chdir(tmp_path)
    assert "Rank 1 is the straggler" in analyze("-p", "t0.json", tmp_path / "t1.json", "-b", "ranks").out


def test_a_rank_that_left_an_empty_file_is_named_and_no_other_is_blamed(runs, tmp_path):
    job(tmp_path, name="rank{rank}.json")
    (tmp_path / "rank2.json").write_text("")
    (run,) = runs()
    assert (list(run["files"]), run["warnings"]) == (["0", "1", "3"], ["rank2.json: passed over: is empty."])
