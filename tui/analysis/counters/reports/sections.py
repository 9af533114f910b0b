"""The blocks of metrics in a printed report."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from tui.analysis.counters.engine import RAW_BLOCK
from tui.analysis.counters.filters import SYSTEM_BLOCK
from tui.analysis.counters.metric import NOT_ON_THIS_GPU, Block, MetricTable, Reading
from tui.analysis.counters.mixed_kernels import mixed_note
from tui.analysis.counters.selection import Selection
from tui.analysis.counters.system_info import compared_system_info
from tui.core.document import PrintOptions, Section
from tui.core.drawing.glyphs import strip
from tui.core.grouping import grouped
from tui.core.units import signed_percent
from tui.core.wording import list_names

_STRIP_WIDTH = 64
_MIN_FOLDED = 3
# A full profile's hundreds of counters are summed up by the metrics. A few hand-picked ones are printed by default.
_MAX_DEFAULT_RAW_COUNTERS = 64
ROOFLINE_BLOCK_ID = "4"
_MEMORY_CHART_BLOCK_ID = "3"
_HEADLINE_BLOCK = "2"


def block_sections(
    selection: Selection,
    baseline: Selection | None,
    blocks: Sequence[Block],
    readings: Mapping[str, Reading],
    options: PrintOptions,
    whole: bool,
) -> list[Section]:
    """The `whole` report lists empty tables at the end. Blocks that were asked for give each metric's reason."""
    sections: list[Section] = []
    empty: list[tuple[str, str, str]] = []
    for block in blocks:
        of_block = [readings[metric.id] for metric in block.metrics]
        own: list[Section] = []
        if block.id == SYSTEM_BLOCK.id:
            own = [_system_section(selection, baseline)]
        elif whole and block.id == RAW_BLOCK and len(of_block) > _MAX_DEFAULT_RAW_COUNTERS:
            own = [Section(block.title, notes=[f"--block raw lists all {len(of_block)} of them."])]
        elif whole and of_block and not any(reading.has_a_value for reading in of_block):
            empty.append((block.id, block.title, _unavailable_note(of_block)))
        else:
            if block.id in (_MEMORY_CHART_BLOCK_ID, ROOFLINE_BLOCK_ID) and _is_complete(block, selection):
                from tui.analysis.memory.chart import chart_sections  # most reports have no picture
                from tui.analysis.roofline.report import roofline_sections

                draw = roofline_sections if block.id == ROOFLINE_BLOCK_ID else chart_sections
                pictures = draw(selection, baseline, options)
                sections += [_noting_mixes(picture, of_block, selection, baseline) for picture in pictures]
            for table in block.tables:
                of_table = [readings[metric.id] for metric in table.metrics]
                if not whole or any(reading.has_a_value for reading in of_table):
                    section = metric_section(table, of_table, options, not whole)
                    own.append(_noting_mixes(section, of_table, selection, baseline))
                else:
                    empty.append((table.id, table.title, _unavailable_note(of_table)))
        sections += [replace(section, detail=whole and block.id != _HEADLINE_BLOCK) for section in own]
    return sections + [Section("Without values", (), "<<<", empty, detail=True)] * bool(empty)


def _noting_mixes(
    section: Section, readings: Sequence[Reading], selection: Selection, baseline: Selection | None
) -> Section:
    mixed = grouped(readings, lambda reading: mixed_note(reading, selection, baseline))
    notes = [
        f"{list_names((reading.metric.name for reading in group), 10)}: {note}; --kernel picks one."
        for note, group in mixed.items()
        if note
    ]
    return replace(section, notes=[*section.notes, *notes])


def _is_complete(block: Block, selection: Selection) -> bool:
    """Asking for one of a block's metrics does not ask for its picture."""
    listed = {metric.id for metric in block.metrics}
    return all(m.id in listed for full in selection.engine.blocks if full.id == block.id for m in full.metrics)


def _system_section(selection: Selection, baseline: Selection | None) -> Section:
    title = f"{SYSTEM_BLOCK.id} {SYSTEM_BLOCK.title}"
    facts = compared_system_info(selection.workload, baseline.workload if baseline else None)
    rows = [(label, text if old is None else f"{text} (baseline: {old})") for label, text, old in facts]
    return Section(title, (), "<<", rows)


def metric_section(
    table: MetricTable, readings: Sequence[Reading], options: PrintOptions, keep_absent: bool
) -> Section:
    """Columns that would be empty, or would repeat the value, are left out."""
    readings, folded = (readings, []) if keep_absent else _fold_missing(table, readings)
    numbers = options.numbers

    def figures(key: str) -> list[str]:
        return ["" if getattr(r, key) is None else numbers.in_unit(getattr(r, key), r.unit) for r in readings]

    old = [reading.baseline for reading in readings if reading.baseline]
    limit = "roof" if any(reading.metric.peak_is_measured for reading in readings) else "peak"
    varies = not old and any(reading.min != reading.max for reading in readings)
    columns = [
        ("ID", "<", [reading.metric.id for reading in readings if not table.id[0].isalpha()]),
        ("Metric", "<", [reading.metric.name for reading in readings]),
        ("Baseline", ">", [numbers.in_unit(reading.value, reading.unit) for reading in old]),
        ("Value", ">", [numbers.in_unit(reading.value, reading.unit) for reading in readings]),
        ("Change", ">", [change_text(reading, numbers.decimals) for reading in readings if old]),
        ("Unit", "<", [numbers.unit(reading.unit) for reading in readings]),
        ("Min", ">", figures("min") * varies),
        ("Max", ">", figures("max") * varies),
        (limit.title(), ">", [numbers.in_unit(r.peak, r.unit) if r.has_peak else "" for r in readings]),
        (
            f"% of {limit}",
            ">",
            [numbers.number(r.pct_of_peak) if r.has_peak and r.value is not None else "" for r in readings],
        ),
        ("By channel", "<", [strip(reading.channels or (), _STRIP_WIDTH) for reading in readings]),
        ("Note", "<", [_note(reading) for reading in readings]),
    ]
    headers, align, cells = zip(*(column for column in columns if any(column[2])), strict=True)
    notes = [f"! {flag}" for flag in dict.fromkeys(reading.flag for reading in readings) if flag]
    notes += [f"{r.metric.id} {r.metric.footnote}" for r in readings if r.metric.footnote and r.value]
    title = table.title if table.id[0].isalpha() else f"{table.id} {table.title}"
    return Section(title, headers, "".join(align), list(zip(*cells, strict=True)), notes + folded)


def change_text(reading: Reading, decimals: int = 2) -> str:
    if not reading.comparable:
        return ""
    return "from 0" if reading.change_pct is None else signed_percent(reading.change_pct, decimals)


def _note(reading: Reading) -> str:
    own, old = reading.unavailable or (f"! {reading.flag.partition(':')[0]}" if reading.flag else ""), reading.baseline
    if own or old is None:
        return own
    return f"baseline: {old.unavailable}" if old.unavailable else f"baseline in {old.unit}" * (old.unit != reading.unit)


def _fold_missing(table: MetricTable, readings: Sequence[Reading]) -> tuple[Sequence[Reading], list[str]]:
    """The rows to show, and a note for the rest, so that a few values are not lost among uncollected metrics."""
    here = [reading for reading in readings if reading.has_a_value or reading.unavailable != NOT_ON_THIS_GPU]
    shown = [
        reading
        for reading in here
        if reading.has_a_value or not (reading.unavailable or "").startswith("not collected")
    ]
    missing = len(here) - len(shown)
    if not shown or missing < _MIN_FOLDED or missing <= len(shown):
        return here, []
    return shown, [f"{missing} more were not collected: --block {table.id} names their counters."]


def _unavailable_note(readings: Sequence[Reading]) -> str:
    """The commonest kind of reason in a table that has no values, with an example."""
    reasons = [r.unavailable for r in readings if r.unavailable and r.unavailable != NOT_ON_THIS_GPU]
    if not reasons:
        return NOT_ON_THIS_GPU
    kind = Counter(reason.partition(":")[0] for reason in reasons).most_common(1)[0][0]
    example = next(reason for reason in reasons if reason.startswith(kind))
    return example if len(set(reasons)) == 1 else f"{example.partition(', ')[0]}, …"
