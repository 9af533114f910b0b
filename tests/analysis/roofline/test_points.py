from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from tests.analysis.roofline.roofed import ARITHMETIC, TRAFFIC, selection_of, work
from tui.analysis.counters.architecture import known_architectures
from tui.analysis.counters.engine import Engine
from tui.analysis.counters.readings import value_of
from tui.analysis.counters.selection import Selection
from tui.analysis.roofline.from_counters import (
    dispatch_points,
    dispatch_subjects,
    kernel_points,
    kernel_subjects,
    paired_origins,
    single_origin,
    whole_points,
)
from tui.analysis.roofline.points import rate_change_pct
from tui.analysis.roofline.roofs import ceilings_of
from tui.analysis.roofline.scene import RoofChoice, Scene
from tui.data.recording import ReadOptions
from tui.kinds import discover


def point_of(counters, **options):
    return kernel_points(selection_of(("k", counters), **options)).point(0)


def roofs(**options):
    return {ceiling.name: ceiling for ceiling in ceilings_of(selection_of(("k", {}), **options).engine)}


def names(ceilings):
    return [ceiling.name for ceiling in ceilings]


def recorded(path):
    return Selection(Engine(discover(path)[0].read(ReadOptions())))


@pytest.mark.parametrize(
    ("arch", "units", "clock", "teraflops"),
    [
        ("gfx908", 120, 1502, {"FP64": 11.5, "FP32": 23.1, "MFMA FP32": 46.1, "MFMA FP16": 184.6, "MFMA BF16": 92.3}),
        ("gfx90a", 104, 1700, {"FP64": 22.6, "FP32 packed": 45.3, "MFMA FP64": 45.3, "MFMA INT8": 181}),
        ("gfx942", 304, 2100, {"FP64": 81.7, "FP32 packed": 163.4, "MFMA BF16": 1307.4, "MFMA FP8": 2614.9}),
        ("gfx950", 256, 2400, {"FP64": 78.6, "MFMA FP64": 78.6, "MFMA FP16": 2516.6, "MFMA FP6/4": 10066.3}),
        ("gfx1151", 40, 2900, {"FP32": 14.85, "FP32 dual": 29.7, "FP64": 0.464, "WMMA FP16": 59.4}),
    ],
)
def test_theoretical_roofs_are_those_of_the_products(arch, units, clock, teraflops):
    found = roofs(arch=arch, compute_units=units, clock_mhz=clock)
    assert {name: found[name].value / 1000 for name in teraflops} == approx(teraflops, rel=0.005)
    assert {found[name].source for name in teraflops} == {"theoretical"}


def test_a_gpu_has_only_its_own_data_types():
    assert not {"MFMA FP64", "MFMA FP8", "FP32 packed"} & set(roofs(arch="gfx908"))
    assert "MFMA FP8" not in roofs(arch="gfx90a", measured={"MFMAF8Flops": 5})
    assert "MFMA FP6/4" not in roofs(arch="gfx942")
    assert roofs(arch="gfx1030") == {}


def test_each_roof_falls_back_by_itself():
    found = roofs(measured={"HBMBw": 80, "FP32Flops": 2000, "MALLBw": 300}, l2_channels=None)
    described = {
        name: (found[name].value, found[name].source) for name in ("HBM", "MALL", "L2", "vL1D", "FP32", "FP64")
    }
    assert described == {
        "HBM": (80, "measured"),
        "MALL": (300, "measured"),
        "L2": (None, "unknown"),
        "vL1D": (1280, "theoretical"),
        "FP32": (2000, "measured"),
        "FP64": (2560, "theoretical"),
    }


def test_a_point_has_an_intensity_for_each_level_that_it_uses():
    point = point_of(work(fp32=200, fp64=40, int32=500, hbm=60, l2=120, l1=480))
    assert (point.data_type.name, point.rate, point.reason) == ("FP32", 240, None)
    assert point.intensity == {"HBM": 4, "L2": 2, "vL1D": 0.5}
    assert (point.limit.name, point.pct_of_limit, point.caveat) == ("HBM", 60, None)


@pytest.mark.parametrize(
    ("rates", "data_type", "limit", "pct"),
    [
        ({"fp64": 1280, "hbm": 10}, "FP64", "FP64", 50),
        ({"fp32": 10, "hbm": 10, "lds": 1920}, "FP32", "LDS", 75),
        ({"fp32": 100, "bf16": 10240, "hbm": 10}, "MFMA BF16", "MFMA BF16", 25),
        ({"int32": 640, "hbm": 10}, "INT32", "INT32", 50),
        ({"int32": 640, "fp32": 10, "hbm": 10}, "INT32", "INT32", 50),
        ({"int8": 40960, "int32": 100, "fp32": 100, "hbm": 10}, "MFMA INT8", "MFMA INT8", 50),
    ],
)
def test_the_limit_is_the_nearest_roof(rates, data_type, limit, pct):
    point = point_of(work(**rates))
    assert (point.data_type.name, point.limit.name, point.pct_of_limit) == (data_type, limit, pct)


def without(counters, unwanted):
    return {name: value for name, value in counters.items() if name not in unwanted}


@pytest.mark.parametrize(
    ("counters", "arch", "reason"),
    [
        (work(hbm=50), "gfx942", "no arithmetic was counted"),
        (work(fp32=50), "gfx942", "no memory traffic was counted"),
        (work(fp32=50, hbm=50) | {"ns": 0}, "gfx942", "no duration was recorded"),
        (without(work(hbm=50), ARITHMETIC), "gfx942", "not collected: SQ_INSTS_VALU_ADD_F16"),
        (without(work(fp32=50), TRAFFIC), "gfx942", "memory traffic not collected: TCC_BUBBLE_sum"),
        (without(work(hbm=50), ARITHMETIC), "gfx908", "this GPU has no FLOP counters"),
        (work(fp32=50, hbm=50), "gfx1030", "there is no performance model for gfx1030"),
    ],
)
def test_a_kernel_that_cannot_be_plotted_says_why(counters, arch, reason):
    point = point_of(counters, arch=arch)
    assert point.reason.startswith(reason)
    assert point.intensity == {}


def test_a_kernel_without_arithmetic_still_has_a_memory_limit():
    point = point_of(without(work(hbm=50), ARITHMETIC), arch="gfx908")
    assert (point.limit.name, point.pct_of_limit) == ("HBM", 50)


def test_a_cache_above_its_measured_roof_names_the_real_limit():
    point = point_of(work(fp32=10, l1=1200), measured={"L1Bw": 1000})
    assert "its limit is the theoretical 1.28 TB/s" in point.caveat


def test_a_point_above_its_roof_is_explained_and_not_clamped():
    point = point_of(work(fp32=10, hbm=125))
    assert point.pct_of_limit == 125
    assert "Infinity Cache" in point.caveat and "nominal" in point.caveat
    assert "nominal" not in point_of(work(fp32=10, hbm=125), measured={"HBMBw": 100}).caveat


def test_a_kernel_is_the_ratio_of_its_sums():
    selection = selection_of(("k", work(fp32=100, hbm=10, ns=1280)), ("k", work(fp32=500, hbm=50, ns=3840)))
    assert kernel_points(selection).point(0) == whole_points(selection).point(0)
    assert kernel_points(selection).rate.tolist() == [400]
    assert dispatch_points(selection).rate.tolist() == [100, 500]


def test_counters_that_took_turns_make_one_point():
    both = work(fp32=100, hbm=50)
    selection = selection_of(("k", without(both, TRAFFIC)), ("k", without(both, ARITHMETIC)))
    assert kernel_points(selection).point(0).intensity == {"HBM": 2}
    assert dispatch_points(selection).point(1).reason == "its arithmetic counters were not collected"


@pytest.mark.parametrize("arch", [*known_architectures(), None])
def test_every_architecture_copes_with_no_counters_and_no_dispatches(arch):
    selection = selection_of(("k", {}), arch=arch)
    assert kernel_points(selection).point(0).reason
    assert len(dispatch_points(replace(selection, gpu_ids=frozenset([7])))) == 0


@pytest.fixture
def three():
    return selection_of(
        ("small", work(fp64=100, hbm=10, l2=20, ns=1280)),
        ("large", work(fp32=300, hbm=10, l2=30, ns=5120)),
        ("cached", work(bf16=400, l2=40, ns=2560)),
    )


def test_kernels_keep_their_rank_under_a_filter(three):
    assert kernel_subjects(three).keys.tolist() == [1, 2, 0]
    assert kernel_subjects(replace(three, kernels=frozenset([0]))).numbers.tolist() == [2]


def test_the_default_type_is_that_of_the_selected_kernel(three):
    scene = Scene(kernel_subjects(three), np.array([False, False, True]))
    assert (names(scene.types), names(scene.other_types)) == (["FP64"], ["FP32", "MFMA BF16"])
    chosen = replace(scene, choice=RoofChoice(frozenset(["L2"]), frozenset(["INT32"])))
    assert (names(chosen.levels), names(chosen.types), chosen.other_types) == (["L2"], ["INT32"], [])
    foreign = replace(scene, choice=RoofChoice(frozenset(["GL1"]), frozenset(["WMMA FP16"])))
    assert (foreign.levels, foreign.types) == (scene.levels, scene.types)


def test_a_point_lies_at_the_outermost_level_that_it_uses(three):
    subjects = kernel_subjects(three)
    assert Scene(subjects, np.ones(3, dtype=bool)).positions(subjects.points)[0].tolist() == [30, 10, 10]


def test_points_come_from_their_partners(three):
    before = selection_of(("gone", work(fp32=1, hbm=1)), ("small", work(fp64=25, hbm=10)), ("x", work(int32=9, hbm=1)))
    subjects = dispatch_subjects(three)
    origins = paired_origins(subjects, three, before, {"cached": "x"})
    assert [origins.of(item) and origins.of(item).rate for item in range(3)] == [25, None, 9]
    assert rate_change_pct(subjects.points.point(0), origins.of(0)) == 300
    assert rate_change_pct(subjects.points.point(2), origins.of(2)) is None
    picked = origins.updated(single_origin(2, replace(before, kernels=frozenset([0]))))
    assert [picked.of(item) and picked.of(item).rate for item in range(3)] == [25, None, 1]


def test_mixbench_traces_the_roofs_of_its_data_types(counter_corpus):
    selection = recorded(counter_corpus / "omniperf1-mixbench/mixbench/mi200")
    points = kernel_points(selection)
    assert len(points) == 167 and (points.reason < 0).all()
    for c_type, roof in (("float", "FP32"), ("double", "FP64"), ("__half2", "FP16"), ("int", "INT32")):
        sweep = [points.point(k) for k, name in enumerate(selection.engine.kernel_names) if f"func<{c_type}," in name]
        assert len(sweep) == 33
        assert {point.data_type.name for point in sweep} == {roof}
        assert {point.limit.name for point in sweep} == {"HBM", roof}
        assert all(70 < point.pct_of_limit < 110 and not point.well_above for point in sweep)
        assert all(bool(point.caveat) == (point.pct_of_limit > 100) for point in sweep)
        assert max(point.pct[roof] for point in sweep) > 90


def test_points_agree_with_block_4(counter_corpus):
    selection = recorded(counter_corpus / "omniperf1-gemm")
    point, metrics = whole_points(selection).point(0), selection.engine.metrics
    expected = [value_of(selection, metrics[f"4.2.{index}"].formula) for index in range(5)]
    assert [*point.intensity.values(), point.rate] == approx(expected)


def test_halo_copies_faster_than_its_nominal_memory(counter_corpus):
    point = kernel_points(recorded(counter_corpus / "rpc37-vcopy/vcopy/RDNA35_HALO")).point(0)
    assert (point.limit.name, point.limit.value, point.limit.source) == ("DRAM", 256, "theoretical")
    assert point.bandwidth["DRAM"] == approx(320.1 + 299.4, rel=0.001)
    assert "nominal memory clock" in point.caveat
