"""Explains a metric: its formula, the quantities in it and the recorded values."""

from __future__ import annotations

import math
from dataclasses import dataclass

from tui.analysis.counters.formula import Input, Quantity, render, walk
from tui.analysis.counters.metric import Metric, Reading
from tui.analysis.counters.readings import apply, bind_metric, by_dispatch, floored, input_means, read_metric
from tui.analysis.counters.selection import Selection
from tui.core.arrays import Floats, mean_of_recorded


@dataclass(frozen=True)
class Term:
    name: str
    value: float | None  # the mean per dispatch; None where it is missing
    formula: str | None = None  # None for a recorded value


@dataclass(frozen=True, eq=False)
class Explanation:
    reading: Reading
    formula: str
    peak_formula: str | None
    terms: tuple[Term, ...]  # quantities, then recorded values
    spread: Floats  # by dispatch, in launch order


def explain_metric(selection: Selection, metric: Metric) -> Explanation:
    bound = bind_metric(selection, metric)
    means, dispatches = ({}, 0) if bound.unavailable else input_means(selection, bound)

    def term_value(node: Input | Quantity) -> float | None:
        part = selection.engine.bind(node if isinstance(node, Input) else Quantity(node.name))
        if part.unavailable:
            return None
        # Even if the metric is unavailable, its recorded inputs are useful.
        inputs = means if dispatches else {c: mean_of_recorded(selection.column(c)) for c in part.columns}
        value = float(apply(selection, part.tree, inputs))
        return float(floored(value, metric.signed)) if math.isfinite(value) else None

    quantities = {node.name: node for node in walk(bound.tree) if isinstance(node, Quantity)}
    inputs = dict.fromkeys(node for node in walk(bound.tree) if isinstance(node, Input))
    terms = [Term(n, term_value(q), render(q.body) if q.body else "absent") for n, q in quantities.items()]
    terms += [Term(str(node), term_value(node)) for node in inputs]
    peak = render(selection.engine.bind(metric.peak).tree) if metric.peak else None
    return Explanation(
        read_metric(selection, metric), render(bound.tree), peak, tuple(terms), by_dispatch(selection, bound)
    )
