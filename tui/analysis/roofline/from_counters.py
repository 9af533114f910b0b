"""Places kernels or dispatches under the ceilings of their GPU, by their counters.

`kernel_points(selection).point(kernel)` answers for one kernel; the columns of `Points` answer for all at once.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping

import numpy as np

from tui.analysis.compare.kernels import pair_kernels
from tui.analysis.counters.engine import Bound, Engine
from tui.analysis.counters.metric import NOT_ON_THIS_GPU
from tui.analysis.counters.readings import apply, by_dispatch, by_kernel, input_means
from tui.analysis.counters.selection import Selection
from tui.analysis.counters.tables import overall_ranks
from tui.analysis.kernels.stats import rank_kernels
from tui.analysis.roofline.points import Points
from tui.analysis.roofline.roofs import ceilings_of
from tui.analysis.roofline.scene import Origins, Subjects
from tui.core.arrays import Floats, Ints

# Every kernel computes addresses in integers, so they are its data type only if they far exceed its other work.
INTEGER_DOMINANCE = 10


def kernel_points(selection: Selection) -> Points:
    """Indexed like `kernel_symbols`, each kernel over its selected dispatches."""
    return _points(selection, by_kernel)


def dispatch_points(selection: Selection) -> Points:
    """Indexed like `selection.rows`."""
    return _points(selection, by_dispatch)


def whole_points(selection: Selection) -> Points:
    """One point, for all of the selected dispatches together."""
    return _points(selection, _as_a_whole)


def _as_a_whole(selection: Selection, bound: Bound) -> Floats:
    if bound.unavailable:
        return np.full(1, np.nan)
    return np.full(1, apply(selection, bound.tree, input_means(selection, bound)[0]))


def _points(selection: Selection, evaluate: Callable[[Selection, Bound], Floats]) -> Points:
    engine = selection.engine
    ceilings = ceilings_of(engine)
    timed = evaluate(selection, engine.bind("launch.duration_ns")) > 0
    rates = np.full((len(ceilings), len(timed)), np.nan)
    for row, ceiling in enumerate(ceilings):
        if ceiling.roof.work:
            rates[row] = evaluate(selection, engine.bind(f"({ceiling.roof.work}) / duration"))
    rates[~(np.isfinite(rates) & (rates >= 0))] = np.nan

    memory = np.array([ceiling.roof.kind == "memory" for ceiling in ceilings], dtype=bool)
    integer = np.array([ceiling.roof.integer for ceiling in ceilings], dtype=bool)
    floating = ~memory & ~integer
    uncounted = _why_arithmetic_is_unknown(engine)
    counted = np.isfinite(rates[floating]).any(axis=0) & (uncounted is None)
    flops, integer_ops = np.nansum(rates[floating], axis=0), np.nansum(rates[integer], axis=0)
    is_integer = integer_ops > INTEGER_DOMINANCE * flops
    rate = np.where(counted, np.where(is_integer, integer_ops, flops), np.nan)
    candidates = np.where(is_integer, integer[:, None], floating[:, None]) & counted
    data_type = _largest(np.where(candidates, rates, np.nan))

    peaks = np.array([ceiling.value or np.nan for ceiling in ceilings]).reshape(-1, 1)
    own_type = np.arange(len(ceilings))[:, None] == data_type
    pct = 100 * np.where(memory[:, None] | own_type, rates, np.nan) / peaks
    limit = _largest(pct)
    pct_of_limit = np.where(limit >= 0, np.fmax.reduce(pct, axis=0, initial=0), np.nan)

    everywhere = np.ones(len(timed), dtype=bool)
    obstacles = {
        uncounted or "": everywhere & bool(uncounted),
        "no duration was recorded": ~timed,
        "its arithmetic counters were not collected": ~counted,
        "no arithmetic was counted": ~(rate > 0),
        _why_traffic_is_unknown(engine): ~np.isfinite(rates[memory]).any(axis=0),
        "no memory traffic was counted": ~(rates[memory] > 0).any(axis=0),
    }
    reason = np.select(list(obstacles.values()), list(range(len(obstacles))), -1)
    bandwidth = {c.name: rates[row] for row, c in enumerate(ceilings) if memory[row] and c.roof.work}
    return Points(ceilings, data_type, rate, bandwidth, pct, limit, pct_of_limit, reason, tuple(obstacles))


def _largest(rows: Floats) -> Ints:
    """For each column, the row of its largest positive value, or -1."""
    after_none: Ints = np.vstack([np.zeros(rows.shape[1]), np.nan_to_num(rows)]).argmax(axis=0)
    return after_none - 1


def _why_arithmetic_is_unknown(engine: Engine) -> str | None:
    if engine.architecture.family is None:
        return f"there is no performance model for {engine.workload.gpu.arch}"
    reason = engine.bind("flops").unavailable
    return "this GPU has no FLOP counters" if reason == NOT_ON_THIS_GPU else reason


def _why_traffic_is_unknown(engine: Engine) -> str:
    reason = engine.bind("hbm_bytes").unavailable if engine.architecture.family else None
    return f"memory traffic {reason or 'not collected'}"


def kernel_subjects(selection: Selection) -> Subjects:
    """Numbered as in the list of all kernels, whichever of them are selected."""
    stats = rank_kernels(selection)
    rank = overall_ranks(selection)
    points = kernel_points(selection).take(stats.kernel)
    return Subjects(False, stats.kernel, rank[stats.kernel], stats.kernel, stats.sum_ns, points)


def dispatch_subjects(selection: Selection) -> Subjects:
    rows, dispatches = selection.rows, selection.workload.dispatches
    columns = dispatches.id[rows], dispatches.kernel[rows], dispatches.duration_ns[rows]
    return Subjects(True, rows, *columns, dispatch_points(selection))


def paired_origins(
    subjects: Subjects, current: Selection, baseline: Selection, chosen: Mapping[str, str] | None = None
) -> Origins:
    """The origin of a kernel, and of each of its dispatches, is its partner's point in the baseline."""
    pairs = pair_kernels(current.engine.kernel_names, baseline.engine.kernel_names, chosen)
    partner = np.full(len(current.engine.kernel_names), -1)
    partner[list(pairs)] = list(pairs.values())
    partners = partner[subjects.kernel]
    items = np.flatnonzero(np.isin(partners, baseline.workload.dispatches.kernel[baseline.rows]))
    return Origins(items, partners[items], kernel_points(baseline))


def single_origin(item: int, baseline: Selection) -> Origins:
    return Origins(np.array([item]), np.array([0]), whole_points(baseline))
