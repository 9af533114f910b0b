"""Radeon GPUs, from rocprofv3's files to metrics, the memory chart and findings. The recordings are synthetic."""

import pytest

from tui.analysis.counters.engine import Engine
from tui.analysis.counters.readings import read_metric
from tui.analysis.counters.selection import Selection
from tui.analysis.memory.chart import draw, labels_of
from tui.analysis.roofline.from_counters import kernel_points
from tui.analysis.rules.diagnosis import diagnose
from tui.collect.profile.radeon import counter_passes
from tui.data.gpu.known import RADEON_ARCHS
from tui.data.recording import ReadOptions
from tui.kinds import discover

NS, CYCLES, CUS, WAVES = 1_000_000, 2_000_000, 64, 2**19
AGENTS = {"gfx1100": "AMD Radeon RX 7900 XTX", "gfx1201": "AMD Radeon RX 9070 XT"}
LAUNCH = (
    "Correlation_Id,Dispatch_Id,Agent_Id,Queue_Id,Process_Id,Thread_Id,Grid_Size,Kernel_Id,Kernel_Name,Workgroup_Size,"
    "LDS_Block_Size,Scratch_Size,VGPR_Count,SGPR_Count,Start_Timestamp,End_Timestamp,Counter_Name,Counter_Value\n"
)


def opened(folder):
    (recording,) = discover(folder)
    return Selection(Engine(recording.read(ReadOptions())))


def recorded(folder, arch, counters):
    (folder / "r_agent_info.csv").write_text(
        "Node_Id,Logical_Node_Id,Agent_Type,Cu_Count,Num_Shader_Banks,Max_Engine_Clk_Fcompute,Name,Product_Name\n"
        f"1,1,GPU,{CUS},4,2000,{arch},{AGENTS.get(arch, 'AMD Radeon Graphics')}\n"
    )
    launch = f"1,1,Agent 1,1,1,1,{32 * WAVES},1,kernel,256,0,0,24,128,1000,{1000 + NS}"
    rows = "".join(f"{launch},{name},{value}\n" for name, value in counters.items())
    (folder / "r_counter_collection.csv").write_text(LAUNCH + rows)
    return opened(folder)


def collected(arch, valu=10, waiting=30, lds=0, conflicts=0, gbs=64, busy=100, **given):
    """Every counter that `collect` asks for. Loads are percentages, and reads are three quarters of `gbs`."""
    cu_pct, moved = CYCLES * CUS / 100, gbs * NS
    values = {
        "GRBM_GUI_ACTIVE": CYCLES, "GRBM_COUNT": CYCLES, "SQ_WAVES": WAVES, "SQ_WAVE_CYCLES": 2400 * cu_pct,
        "SQ_BUSY_CYCLES": busy * cu_pct / 2, "SQ_WAIT_ANY": 24 * waiting * cu_pct, "SQ_INSTS_VALU": 2 * valu * cu_pct,
        "SQ_INST_CYCLES_VALU": 2 * valu * cu_pct, "SQ_WAVE32_INSTS": 3 * valu * cu_pct, "SQ_INSTS_FLAT": 4 * WAVES,
        "SQC_LDS_IDX_ACTIVE": lds * cu_pct, "SQC_LDS_BANK_CONFLICT": conflicts * cu_pct, "TA_TA_BUSY": 20 * cu_pct,
        "GL2C_HIT_sum": moved / 128, "GL2C_MISS_sum": moved / 128, "TCP_REQ": 100, "TCP_REQ_MISS": 60,
        "SQC_ICACHE_HITS": 1000, "GL2C_EA_RDREQ_sum": 0.75 * moved / 256, "GL2C_EA_WRREQ_sum": moved / 4 / 256,
    }  # fmt: skip
    if arch < "gfx1200":
        values |= {"GL2C_EA_RDREQ_128B_sum": 0.75 * moved / 128}
        values |= dict.fromkeys(("GL2C_MC_WRREQ_sum", "GL2C_EA_WRREQ_64B_sum"), moved / 4 / 64)
    return {name: (values | given).get(name, 0) for names in counter_passes(arch) for name in names}


def value(selection, metric):
    return read_metric(selection, selection.engine.metrics[metric]).value


def rules(selection):
    return [finding.rule for finding in diagnose(selection).findings()]


@pytest.mark.parametrize("arch", RADEON_ARCHS)
def test_what_collect_asks_for_gives_every_metric_of_the_gpu(tmp_path, arch):
    selection = recorded(tmp_path, arch, collected(arch))
    reasons = {m.id: selection.engine.why_unavailable(m) or "" for m in selection.engine.metrics.values()}
    assert {id_: reason for id_, reason in reasons.items() if "collected" in reason or "zero" in reason} == {}
    assert [value(selection, id_) for id_ in ("2.1.5", "2.1.6")] == pytest.approx([48e9, 16e9])
    assert [value(selection, id_) for id_ in ("2.1.3", "3.3.0", "3.3.1", "3.3.4")] == [24 * CUS, 100, 10, 20]


@pytest.mark.parametrize("arch", AGENTS)
@pytest.mark.parametrize(
    ("load", "found"),
    [({}, []), ({"gbs": 700}, ["bandwidth-bound"]), ({"valu": 90}, ["compute-bound"]), ({"lds": 90}, ["lds-bound"]),
     ({"lds": 40, "conflicts": 30}, ["lds-bank-conflicts"]), ({"waiting": 90}, ["latency-bound"]),
     ({"busy": 30}, ["load-imbalance"]), ({"TA_TA_BUSY": 0.95 * CYCLES * CUS}, ["load-store-bound"])],
)  # fmt: skip
def test_each_load_has_its_finding(tmp_path, arch, load, found):
    selection = recorded(tmp_path, arch, collected(arch, **load))
    assert rules(selection) == found
    assert {"divergence", "uncoalesced-access", "atomic-contention"} <= set(diagnose(selection).unchecked)


def test_rdna4_counts_the_cycles_of_slow_instructions(tmp_path):
    selection = recorded(tmp_path, "gfx1201", collected("gfx1201", SQ_INST_CYCLES_VALU=1.8 * CYCLES * CUS))
    assert (value(selection, "3.3.1"), rules(selection)) == (90, ["compute-bound"])


def test_rdna4_reads_have_256_bytes_unless_they_are_counted_as_smaller(tmp_path):
    sizes = {f"GL2C_EA_RDREQ_{size}B_sum": 0 for size in (32, 64, 128)}
    for small, moved in ((0, 256_000), (100, 900 * 256 + 100 * 64)):
        selection = recorded(tmp_path, "gfx1201", sizes | {"GL2C_EA_RDREQ_sum": 1000, "GL2C_EA_RDREQ_64B_sum": small})
        assert (value(selection, "2.1.5"), selection.engine.warnings) == (pytest.approx(moved * 1000), ())


def test_derived_counters_count_only_where_they_mean_what_they_say(tmp_path):
    derived = {"FETCH_SIZE": 1000, "WRITE_SIZE": 0, "LDSBankConflict": 50, "OccupancyPercent": 25}
    rdna3 = recorded(tmp_path, "gfx1100", derived)
    assert [value(rdna3, id_) for id_ in ("2.1.5", "2.1.7", "2.1.3")] == pytest.approx([1.024e9, 50, 8 * CUS])
    rdna4 = recorded(tmp_path, "gfx1201", {"FETCH_SIZE": 24, "VALUBusy": 300})
    assert (value(rdna4, "2.1.5"), rules(rdna4)) == (None, [])
    assert "Collect GL2C_EA_RDREQ_sum" in rdna4.engine.warnings[0]


@pytest.mark.parametrize(("gbs", "found"), [(500, ["bandwidth-bound"]), (50, [])])
def test_reads_alone_can_show_that_memory_is_the_limit_but_not_that_it_is_idle(tmp_path, gbs, found):
    counters = {name: n for name, n in collected("gfx1201", gbs=gbs / 0.75, waiting=90).items() if "WRREQ" not in name}
    selection = recorded(tmp_path, "gfx1201", counters)
    assert rules(selection) == found
    assert ("latency-bound" in diagnose(selection).unchecked) == (not found)


def test_zeros_of_the_default_power_level_are_not_measurements(tmp_path):
    counting = {"GRBM_GUI_ACTIVE": CYCLES, "GRBM_COUNT": CYCLES, "SQ_WAVES": WAVES, "SQ_BUSY_CYCLES": CYCLES * CUS / 2}
    selection = recorded(tmp_path, "gfx1201", dict.fromkeys([*collected("gfx1201"), "OccupancyPercent"], 0) | counting)
    readings = [read_metric(selection, m) for block in selection.engine.blocks[:-1] for m in block.metrics]
    assert {r.metric.name for r in readings if r.value == 0} == {"LDS Allocation", "Scratch Allocation"}
    assert "STABLE_PEAK" in selection.engine.warnings[0] and rules(selection) == []


@pytest.mark.parametrize("width", [60, 78, 98, 156])
def test_the_memory_chart_and_the_roofline(tmp_path, width):
    selection = recorded(tmp_path, "gfx1201", collected("gfx1201", gbs=320))
    labels = labels_of(selection, None)
    chart = "\n".join("".join(text for text, _ in line) for line in (labels.headline(), *draw(labels, width)))
    for text in ("GL2 to fabric, at 50% of the 640 GB/s peak", "240 GB/s", "64 MiB", "5/ns", "no counter"):
        assert text in chart
    point = kernel_points(selection).point(0)
    assert (point.limit.name, point.intensity) == ("DRAM", {"DRAM": pytest.approx(2.56)})


def test_a_real_read_of_256_mib(shared):
    runs = shared / "cases" / "gfx1201"
    read = opened(runs / "stable-power" / "ea_rd")
    assert read_metric(read, read.engine.metrics["2.1.5"]).max == pytest.approx(2**28 / 608_127e-9, rel=1e-4)
    assert (rules(read), read.engine.warnings) == (["bandwidth-bound"], ())
    assert value(opened(runs / "default-power" / "sanity"), "2.1.0") is None
