"""Register counts that profilers misreport are never given as fact."""

import numpy as np
import pytest

from tests.analysis.rules.kernels import MI300X, MI350, counters, selection_of, words
from tests.data.synthetic import listed
from tui.analysis.occupancy.recorded import kernel_occupancies
from tui.analysis.occupancy.report import recorded_occupancy_table
from tui.analysis.rules.diagnosis import diagnose
from tui.data.gpu.registers import trusted_registers
from tui.screens.occupancy.rows import OccupancyRows


@pytest.mark.parametrize(
    ("arch", "reported", "trusted"),
    [
        ("gfx942", [(128, 384), (124, 132), (108, 36)], [(None, None, 512), (None, None, 256), (108, 36, 144)]),
        ("gfx90a", [(256, 256)], [(256, 256, 512)]),
        (None, [(128, 384)], [(None, None, 512)]),
        ("gfx950", [(64, 0), (12, 0)], [(None, None, 128), (None, None, 24)]),
        ("gfx950", [(64, 0)], [(None, None, None)]),
        ("gfx950", [(12, None)], [(None, None, None)]),
        ("gfx950", [(64, 0), (12, 4)], [(64, 0, 64), (12, 4, 16)]),
        ("gfx908", [(8, 8)], [(8, None, 8)]),
        ("gfx1151", [(200, 0)], [(200, 0, 200)]),
    ],
)
def test_what_is_trusted(arch, reported, trusted):
    registers = trusted_registers(arch, *np.array(reported, dtype=float).T)
    assert list(zip(*map(listed, (registers.vgprs, registers.agprs, registers.total)), strict=True)) == trusted
    assert bool(registers.doubt) == any(None in launch for launch in trusted)


def kernel(gpu, vgprs, agprs=0):
    return selection_of([counters(gpu, vgprs=vgprs, agprs=agprs, resident=8, waiting=70)], gpu)


def register_findings(selection):
    return [words(found) for found in diagnose(selection).findings() if found.rule == "register-limited-occupancy"]


@pytest.mark.parametrize("selection", [kernel(MI300X, 124, 132), kernel(MI350, 124)])
def test_occupancy_follows_from_the_sum(selection):
    (record,) = recorded_occupancy_table(lambda: selection).records()
    assert (record["vgprs"], record["agprs"], record["theoretical_waves"]) == (None, None, 8)
    (text,) = register_findings(selection)
    assert f"{record['vector_registers']:.0f} VGPRs and AGPRs together" in text and "spilled" not in text


def test_occupancy_is_unknown_where_halving_would_change_it():
    selection = kernel(MI350, 128)
    (record,) = recorded_occupancy_table(lambda: selection).records()
    assert (record["vector_registers"], record["theoretical_waves"], record["limiter"]) == (None, None, "unknown")
    assert "half the vector registers" in record["caveats"] and not register_findings(selection)


def test_occupancy_is_known_where_halving_would_not_change_it():
    assert recorded_occupancy_table(lambda: kernel(MI350, 16)).records()[0]["theoretical_waves"] == 32


def test_the_calculator_gives_both_readings_until_the_count_is_typed():
    def screen(changes):
        rows = OccupancyRows(kernel_occupancies(kernel(MI350, 128))[0], changes, None, [])
        return "\n".join("".join(text for text, _ in rows.line(row)) for row in range(len(rows)))

    assert "unknown: 16, or 8 if the profiler halved" in screen({}) and "128 or 256" in screen({})
    assert "limit: vector registers" in screen({"vgprs": 256}) and "limit:" not in screen({})
