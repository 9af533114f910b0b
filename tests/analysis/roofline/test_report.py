import json
import random
import re
from dataclasses import replace

import numpy as np
import pytest

from tests.analysis.roofline.roofed import selection_of, work
from tui.analysis.roofline import report as roofline
from tui.analysis.roofline.from_counters import kernel_subjects, paired_origins
from tui.analysis.roofline.legend import SELECTED
from tui.analysis.roofline.log_axes import Axes, Stroke
from tui.analysis.roofline.plot import draw_roofline
from tui.analysis.roofline.scene import RoofChoice, Scene
from tui.core.document import PrintOptions
from tui.core.drawing.canvas import picture
from tui.core.units import rate_text, whole_percent


def is_line(character):
    return "\u2800" < character <= "\u28ff"


def scene_of(selection, selected=0, **choice):
    subjects = kernel_subjects(selection)
    choice = RoofChoice(**{key: frozenset(names) for key, names in choice.items()})
    return Scene(subjects, np.arange(len(subjects.keys)) == selected, choice)


@pytest.fixture
def run():
    return selection_of(
        ("stream", work(fp32=50, hbm=100, ns=5120)),
        ("dense", work(fp64=2560, hbm=10, ns=2560)),
        ("copy", work(hbm=25)),
    )


@pytest.mark.parametrize("size", [(40, 8), (76, 12), (131, 33)])
def test_a_point_on_a_line_gets_a_cell_of_that_line(size):
    axes = Axes(*size, (-2, 3), (9, 14))
    canvas = axes.draw((Stroke((-2, 9), (3, 14), "a"),), (Stroke((-2, 12.3), (3, 12.3), "b"),))
    for x in np.linspace(-2, 3, 23):
        column, row = axes.cell(x, 12.3)
        assert is_line(canvas.rows[row][column][0]) and canvas.rows[row][column][1] == "b"
    for x in (-2, 3):
        column, row = axes.cell(x, x + 11)
        assert canvas.rows[row][column][1] == "a"


@pytest.mark.parametrize("size", [(76, 12), (130, 24), (196, 44)])
def test_roofs_reach_the_edges_and_saturated_kernels_lie_on_them(run, size):
    lines = picture(draw_roofline(scene_of(run, levels=["HBM"]), *size))
    inside = [match[1] for line in lines if (match := re.match(r".{4}[│┤](.*)│", line))]
    assert any(is_line(row[0]) for row in inside) or any(map(is_line, inside[-1]))
    flat = next(row for row in inside if is_line(row[-1]))
    assert "■" in flat
    row = next(at for at, text in enumerate(inside) if re.search("●0|0●", text) or ("●" in text and "FP" not in text))
    column = inside[row].index("●")
    assert any(is_line(c) for text in inside[row - 1 : row + 2] for c in text[column - 2 : column + 3])


def test_the_selected_point_stands_out_with_its_number(run):
    for selected, expected in ((0, "●0"), (1, "■1")):
        lines = draw_roofline(scene_of(run, selected), 130, 24)
        assert [text for line in lines for text, role in line if role == SELECTED] == [expected]


@pytest.mark.parametrize(
    ("measured", "caption", "starred"),
    [
        ({}, " theoretical roofs ", False),
        (dict.fromkeys(["HBMBw", "L2Bw", "L1Bw", "LDSBw", "FP32Flops", "FP64Flops"], 3000), " measured roofs ─", False),
        ({"HBMBw": 90}, " measured roofs, * theoretical ", True),
    ],
)
@pytest.mark.parametrize("width", [76, 130])
def test_roofs_say_where_they_come_from(measured, caption, starred, width):
    selection = selection_of(("k", work(fp32=50, hbm=10)), measured=measured)
    text = "\n".join(picture(draw_roofline(scene_of(selection), width, 16)))
    assert caption in text
    assert ("FP32*" in text, "L2*" in text, "HBM*" in text) == (starred, starred, False)


def test_any_scene_fits_any_size():
    chance = random.Random(3)
    for _ in range(60):
        kinds = ("fp32", "fp64", "int32", "bf16", "hbm", "l2", "l1", "lds")
        now, before = (
            selection_of(
                *(
                    (f"k{n}", work(**{k: 10 ** chance.uniform(-9, 9) for k in chance.sample(kinds, 4)}))
                    for n in range(9)
                ),
                **chance.choice([{}, {"clock_mhz": None}, {"clock_mhz": None, "memory_bandwidth_gbs": None}]),
            )
            for _ in range(2)
        )
        scene = scene_of(now, chance.randrange(10))
        scene = replace(scene, origins=paired_origins(scene.subjects, now, before))
        width, height = chance.randrange(30, 200), chance.randrange(7, 40)
        lines = picture(draw_roofline(scene, width, height))
        assert len(lines) == height
        assert max(map(len, lines)) <= width


def test_the_printed_report_has_the_plot_the_points_and_the_roofs(run):
    before = selection_of(("stream", work(fp32=5, hbm=10)), ("other", work(fp32=5, hbm=10)))
    plot, roofs = roofline.roofline_sections(run, before, PrintOptions())
    assert max(map(len, plot.picture)) <= 100
    assert "○" in "".join(plot.picture)
    assert plot.headers[2:] == [
        "Type",
        "Op/B HBM",
        "Gop/s",
        "Baseline",
        "Change (%)",
        "Limit",
        "% of roof",
        "Not plotted",
    ]
    assert plot.rows == [
        ("0", "stream", "FP32", "0.50", "50", "5", "900", "HBM", "100", ""),
        ("1", "dense", "FP64", "256", "2560", "", "", "FP64", "100", ""),
        ("2", "copy", "", "", "", "", "", "HBM", "25", "no arithmetic was counted"),
    ]
    assert ("HBM", "memory", "100 GB/s", "theoretical") in roofs.rows


def test_picked_dispatches_are_the_points(run):
    plot, _ = roofline.roofline_sections(replace(run, dispatch_rows=frozenset([1])), None, PrintOptions())
    assert (plot.headers[0], [row[:2] for row in plot.rows]) == ("ID", [("1", "dense")])


def test_a_run_without_the_counters_gets_one_line():
    (section,) = roofline.roofline_sections(selection_of(("k", {"SQ_WAVES": 1})), None, PrintOptions())
    assert not section.picture and section.notes[0].startswith("No kernel can be plotted: not collected: SQ_INSTS")


def test_json_has_every_ceiling_and_kernel(run):
    record = json.loads(json.dumps(roofline.roofline_record(kernel_subjects(run), run), allow_nan=False))
    assert {"name": "HBM", "kind": "memory", "value": 100, "unit": "GB/s", "source": "theoretical"} in record[
        "ceilings"
    ]
    stream, _, copy = record["points"]
    assert stream | {"pct_of_roofs": None} == {
        "rank": 0, "kernel": "stream", "data_type": "FP32", "rate": 50, "unit": "GFLOP/s", "intensity": {"HBM": 0.5},
        "limit": "HBM", "pct_of_limit": 100, "pct_of_roofs": None, "unavailable": None, "caveat": None,
    }  # fmt: skip
    assert copy["unavailable"] == "no arithmetic was counted"


def test_short_figures():
    rates = [rate_text(value, "GB/s") for value in (0, 0.00209, 999.6, 1407.2, 20882, None)]
    assert rates == ["0 B/s", "2.09 MB/s", "1 TB/s", "1.41 TB/s", "20.9 TB/s", "n/a"]
    assert [whole_percent(value) for value in (0, 0.2, 99.7, 242.1)] == ["0%", "<1%", ">99%", "242%"]
