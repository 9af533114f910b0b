"""Bytes at each memory level, from synthetic counters of kernels whose traffic is known."""

import pytest

from tests.analysis.roofline.roofed import selection_of, work
from tui.analysis.counters.readings import read_metric
from tui.analysis.memory.path import traffic_of
from tui.analysis.roofline.from_counters import kernel_points

MIB = 2**20


def read(selection, metric):
    return read_metric(selection, selection.engine.metrics[metric])


def copy_of_8_mib(arch, line_bytes):
    """In 16-byte accesses, and one nanosecond, so that rates are bytes."""
    counters = {"TCP_TOTAL_CACHE_ACCESSES_sum": 16 * MIB / 64, "TCP_TCC_READ_REQ_sum": 8 * MIB / line_bytes,
                "TCP_TCC_WRITE_REQ_sum": 8 * MIB / 64}  # fmt: skip
    return selection_of(("copy", work(fp32=128, ns=1) | counters), arch=arch)


@pytest.mark.parametrize(("arch", "line_bytes"), [("gfx90a", 64), ("gfx940", 128), ("gfx942", 128), ("gfx950", 128)])
def test_a_copy_moves_its_own_size_on_every_gpu(arch, line_bytes):
    selection = copy_of_8_mib(arch, line_bytes)
    point, traffic = kernel_points(selection).point(0), traffic_of(selection)
    charted = {link.level: (traffic.total(link), traffic.pct(link)) for link in traffic.path.links()}
    for level, metric in (("vL1D", "3.2.1"), ("L2", "3.2.12")):
        reading = read(selection, metric)
        assert (point.bandwidth[level], point.pct[level]) == charted[level] == (16 * MIB, reading.pct_of_peak)
        assert reading.value == 16 * MIB


def test_amds_metrics_keep_amds_bytes():
    selection = copy_of_8_mib("gfx942", 128)
    assert [read(selection, metric).value / MIB for metric in ("2.1.19", "4.1.11", "4.1.10")] == [32, 32, 24]
    assert read(selection, "2.1.19").pct_of_peak == read(selection, "3.2.1").pct_of_peak
    intensity = kernel_points(selection).point(0).intensity
    assert [read(selection, metric).value for metric in ("4.3.0", "4.3.1")] == [intensity["L2"], intensity["vL1D"]]


def test_gfx950_moves_twice_amds_lds_bytes():
    selection = selection_of(("k", work(fp32=10, lds=1280)), arch="gfx950", lds_banks=64)
    ours, amds = read(selection, "3.2.0"), read(selection, "2.1.16")
    assert (ours.value, ours.peak, amds.value, amds.peak) == (2560, 5120, 1280, 2560)
    assert kernel_points(selection).point(0).pct["LDS"] == 50


@pytest.mark.parametrize("hbm", [101, 109, 150, 5000])
def test_every_point_above_a_roof_says_why(hbm):
    point = kernel_points(selection_of(("k", work(fp32=10, hbm=hbm)))).point(0)
    assert "above the roof" in point.caveat and point.well_above == (hbm > 110)


def test_narrow_accesses_do_not_explain_more_lookups_than_a_cache_can_do():
    point = kernel_points(selection_of(("k", work(fp32=10, l1=3000)), measured={"L1Bw": 1000})).point(0)
    assert "the counters or the times of this recording are wrong" in point.caveat
