"""One kernel's figures agree between findings, gauges, metrics, the roofline and the memory chart."""

import pytest

from tests.analysis.rules.kernels import counters, diagnosis_of, selection_of, words
from tui.analysis.counters.readings import read_metric
from tui.analysis.memory.path import traffic_of
from tui.analysis.rules.diagnosis import diagnose


@pytest.mark.parametrize("ceilings", [None, {"HBMBw": 4200}])
def test_every_gauge_shows_the_figure_of_its_metric(ceilings):
    selection = selection_of([counters(overhead_ns=2e6, lds=18, matrix=21)], ceilings=ceilings)
    gauges = diagnose(selection).gauges(0)
    readings = [read_metric(selection, selection.engine.metrics[gauge.metric]) for gauge in gauges]
    assert len(gauges) == 8 and not any(reading.metric.peak_is_measured for reading in readings)
    assert [gauge.pct for gauge in gauges] == pytest.approx([reading.fill_pct for reading in readings])


def test_the_memory_chart_is_as_busy_as_the_findings_say():
    selection = selection_of([counters(overhead_ns=2e6, lds=18, matrix=46)])
    traffic = traffic_of(selection)
    facts = {(stage.name, f.label): traffic.value(f.metric) for stage in traffic.path.stages() for f in stage.facts}
    assert (facts["LDS", "busy"], facts["CUs", "MFMA"]) == pytest.approx((18, 46))
    assert "is busy 46% of the time" in diagnose(selection).remark(0)


@pytest.mark.parametrize(
    ("pct", "evidence", "gain"),
    [(64, "80% of the 4,260 GB/s that is typically attainable", "at most 25% faster"),
     (80, "about all that is attainable", "almost none"), (89, "more than a plain copy reaches", "almost none")],
)  # fmt: skip
def test_the_gain_follows_from_what_is_attainable(pct, evidence, gain):
    (finding,) = diagnosis_of(memory=pct).findings()
    assert f"{pct}% of the 5,325 GB/s peak, and {evidence}" in words(finding)
    assert finding.gain.startswith(gain)


def test_writes_fill_the_cycles_of_l2_with_half_its_bytes():
    writes = 0.9 * 128 * 2.1e6
    diagnosis = diagnosis_of(TCC_REQ_sum=writes, TCP_TCC_WRITE_REQ_sum=writes, TCP_TCC_READ_REQ_sum=0)
    (finding,) = (finding for finding in diagnosis.findings() if finding.rule == "cache-bound")
    assert "L2 takes a request in 90% of its cycles | L2 traffic is at 45% of its peak" in words(finding)


def test_a_ceiling_measured_on_a_shared_gpu_gives_no_verdict():
    assert diagnose(selection_of([counters(memory=20)], ceilings={"HBMBw": 1100})).findings() == []


def test_gauges_say_what_they_are_shares_of():
    headings = {gauge.label: gauge.heading for gauge in diagnosis_of().gauges(0)}
    assert headings["LDS"] == headings["Matrix"] == "Busy, % of the time"
    assert headings["L2"] == headings["Memory"] == "% of peak"


def test_no_finding_promises_time_that_attainable_bandwidth_does_not_leave():
    findings = diagnosis_of(memory=89, lds=40, conflicts=4).findings()
    gains = {finding.rule: finding.gain for finding in findings}
    assert gains["lds-bank-conflicts"].startswith("at most 1% faster")
