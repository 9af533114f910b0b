"""The figures at the top of the kernel page, in groups: time, caller, throughput and resources."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from tui.analysis.joined.matching import describe
from tui.analysis.joined.parts import Part
from tui.analysis.joined.profile import KernelProfile
from tui.analysis.joined.report import share_of
from tui.analysis.kernels.shapes import LaunchShape
from tui.analysis.rules.diagnosis import Gauge
from tui.analysis.rules.thresholds import BOUND_PCT
from tui.core.drawing.glyphs import level_glyph, strip_levels
from tui.core.drawing.lines import Line
from tui.core.link import Link
from tui.core.units import human, human_time, percent, rate_text, short_number, whole_percent
from tui.core.wording import counted
from tui.screens.kernel.state import KernelState
from tui.screens.timeline.state import Work

_FOLDERS = re.compile(r"[^\s;]*/")
_NOT_UNITS = ("CUs", "Occupancy")


@dataclass(frozen=True)
class Fact:
    label: str
    value: str  # in bold
    rest: str = ""
    source: str = ""
    share: float | None = None  # from 0 to 1, drawn as a bar
    role: str = "bar"
    link: Link | None = None
    picture: Callable[[int], Line] | None = None  # in place of the text, for a width
    minor: bool = False  # only where there is room


def time_facts(state: KernelState) -> Iterator[Fact]:
    profile = state.profile
    main = profile.kernel.main
    if (shape := main.shape) is None:
        return
    launches = counted(shape.count, "launch")
    if (share := share_of(profile.kernel)) is None:
        yield Fact("Launches", launches, ", with no times recorded", main.source)
        return
    rest = f" of kernel time; {human_time(main.kernel_ns)} in all"
    yield Fact("Share", percent(share), rest, main.source, share / 100)
    rest = f" median of {launches}" if shape.count > 1 else " in 1 launch"
    yield Fact("Time", human_time(shape.median_ns), rest, main.source)
    if shape.count > 1:
        spread = f"{human_time(np.nanmin(shape.durations_ns))} to {human_time(np.nanmax(shape.durations_ns))}"
        yield Fact("Range", "", spread, main.source, minor=True)
        yield Fact("Launches", "", picture=lambda width: _strip(shape, state.launch, width))
    if (place := state.launch) is not None:
        traced = profile.trace and profile.trace.dispatch == state.dispatch and profile.kernel.is_sure(profile.trace)
        rest = f" for dispatch {state.dispatch}" + ", traced" * bool(traced)
        yield Fact("Chosen", human_time(shape.durations_ns[place]), rest, main.source)


def caller_facts(state: KernelState) -> Iterator[Fact]:
    profile = state.profile
    for label, text in profile.launched_by.items():
        assert profile.timeline
        work = Work("Launches of this kernel", profile.events, "operators")
        link = Link("timeline", profile.timeline.path, item=work)
        yield Fact(
            label,
            "",
            _FOLDERS.sub("", text) if label in ("Python", "Library") else text,
            "timeline",
            link=link,
            minor=label in ("Shapes", "Library"),
        )


def caller_in_brief(facts: Sequence[Fact]) -> list[Fact]:
    """On one line, for a small screen."""
    major = [fact for fact in facts if not fact.minor]
    return [replace(major[0], rest=" · ".join(fact.rest for fact in major))] if major else []


def throughput_facts(state: KernelState) -> Iterator[Fact]:
    profile = state.profile
    counters = state.link_to("counters")
    for rate in profile.rates:
        source = _source(profile, profile.counters) if rate.source == "counters" else rate.source
        rest = "" if rate.pct is None else f"; {whole_percent(rate.pct)} of the {rate.ceiling}"
        link = replace(counters, page="4") if counters else None
        yield Fact(rate.label, rate_text(rate.value, rate.unit), rest, source, rate.pct and rate.pct / 100, link=link)
    units = sorted((gauge for gauge in profile.gauges if gauge.label not in _NOT_UNITS), key=lambda gauge: -gauge.pct)
    for place, gauge in enumerate(units[:1] + [gauge for gauge in units[1:] if gauge.pct >= 1]):
        yield _unit_fact(gauge, place == 0, _source(profile, profile.counters), counters)
    if (part := profile.trace) and (traced := part.traced):
        source = _source(profile, part)
        if traced.matrix_executed:
            busy = traced.matrix_pct
            count = f"{traced.matrix_executed:,} of {traced.executed:,} instructions"
            value, rest = (count, "") if busy is None else (whole_percent(busy), f" busy; {count}")
            yield Fact("Matrix", value, rest, source, busy and busy / 100)
        if (stalls := traced.stall_pct) is not None:
            yield Fact("Stalls", whole_percent(stalls), " of the latency", source, stalls / 100, "series:3")


def resource_facts(state: KernelState) -> Iterator[Fact]:
    profile = state.profile
    used, source = profile.resources, _source(profile, profile.resources.source)
    launch = next((part for part in profile.kernel.parts if part.shape and part.shape.workgroups > 0), None)
    if launch:
        units = f" on {launch.compute_units} CUs" * bool(launch.compute_units)
        yield Fact("Grid", describe(launch), units, _source(profile, launch))
    scalar = f", {used.sgprs} SGPRs" * bool(used.sgprs)
    if used.vgprs is not None:
        vector = f"{used.vgprs} VGPRs" + f", {used.agprs} AGPRs" * bool(used.agprs)
        yield Fact("Registers", vector, scalar, source)
    elif used.vector_registers is not None:
        yield Fact("Registers", f"{used.vector_registers} VGPRs and AGPRs together", scalar, source)
    if used.lds_bytes or used.scratch_bytes:
        scratch = f"; {human(used.scratch_bytes, 'Bytes')} of scratch per work-item" * bool(used.scratch_bytes)
        origin = source if used.source.build or not launch else _source(profile, launch)
        yield Fact("LDS", human(used.lds_bytes, "Bytes"), f" per workgroup{scratch}", origin)
    if (waves := used.waves_per_simd) is not None:
        value = f"{short_number(waves)} wave{'s' * (waves != 1)} per SIMD"
        limit = f"; limited by {used.limiter.replace('vector ', '')}" if used.limiter else ""
        share = waves / used.slots if used.slots else None
        yield Fact("Occupancy", value, limit, "", share)
    if (calculator := profile.calculator) and calculator.achieved >= 0 and profile.counters:
        waves, slots = calculator.achieved / calculator.hardware.simds, calculator.hardware.waves_per_simd
        source = _source(profile, profile.counters)
        yield Fact("Achieved", f"{waves:.2g}", " on average", source, waves / slots, minor=True)


def _unit_fact(gauge: Gauge, busiest: bool, source: str, counters: Link | None) -> Fact:
    link = counters and replace(counters, metric=gauge.metric)
    value, role = whole_percent(gauge.pct), "accent" if busiest and gauge.pct >= BOUND_PCT else "bar"
    how = "of its peak" if "peak" in gauge.heading else "busy"
    if busiest:
        label = "Limit" if gauge.pct >= BOUND_PCT else "Busiest"
        return Fact(label, f"{gauge.label} {value}", f" {how}", source, gauge.pct / 100, role, link)
    return Fact("", "", f"{gauge.label} {value} {how}", source, gauge.pct / 100, role, link, minor=True)


def _source(profile: KernelProfile, part: Part | None) -> str:
    """A mark follows a part that is of another build or size."""
    return "" if part is None else part.source + " !" * (part in profile.kernel.apart)


def _strip(shape: LaunchShape, chosen: int | None, width: int) -> Line:
    """The time of each launch, in order. The chosen one stands out."""
    levels = strip_levels(shape.durations_ns.tolist(), width)
    marked = None if chosen is None else chosen // -(-shape.count // max(width, 1))
    cells = max(1, min(3, width // max(len(levels), 1)))
    return [
        (level_glyph(level) * cells, "warning bold" if place == marked else "bar") for place, level in enumerate(levels)
    ]
