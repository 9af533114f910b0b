"""Divides a scope's GPU work among operator calls, each event once, and groups the calls by shape."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tui.analysis.operators.attribution import Attribution, attribution_of, rows_in
from tui.analysis.operators.categories import Category
from tui.analysis.shapes.costs.cost import Cost
from tui.analysis.shapes.costs.models import cost_of, has_model, is_gemm
from tui.analysis.shapes.peaks import Peaks, peaks_of
from tui.analysis.shapes.shape import Shape
from tui.analysis.timeline.index import TimelineIndex
from tui.analysis.timeline.scope import Scope
from tui.core.arrays import Ints, Mask, distinct_rows, members_of, narrowed, numbered, positions
from tui.data.timeline.attributes import Inputs
from tui.data.timeline.model import NONE

# With FP32 inputs, any kernel for NVIDIA's tensor cores is TF32. Tensile marks XF32 with "MX" or "X" after the type.
_TF32_KERNEL = re.compile(r"(?i:[tx]f32)|tensorop|nvjet|^Cijk_\w{4}_\w{4}_(?:S_MX|SX)_")
# A copy kernel of the runtime does not say where its two ends are.
_HOST_COPY = re.compile(r"(?i)host|htod|dtoh|ptop|^__amd_rocclr_copy")
_COPY_NAME = re.compile(r"(?i)memcpy|memory_copy|^copy|^host to|^device to|^__amd_rocclr_copy")
_CROSSES_LINK = "it may copy to or from the host or another GPU, which memory bandwidth does not limit"
_COUNTED_INSIDE = "its work is counted in the operator that it calls"


@dataclass(frozen=True, eq=False)
class Shapes:
    ranked: list[Shape]  # the most time to save first, then the most time
    total_ns: int  # of the scope's GPU work apart from communication, with or without an operator
    launched_ns: int  # the part whose launch was recorded, which is all that a rule can judge
    sequence: Ints  # for each call in the order of launch, its position in `ranked`
    sequence_calls: Ints
    sequence_ns: Ints

    @property
    def modelled_ns(self) -> int:
        return sum(shape.gpu_ns for shape in self.ranked if shape.is_modelled)

    @property
    def peaks(self) -> list[Peaks]:
        return list(dict.fromkeys(shape.peaks for shape in self.ranked if shape.peaks))


def has_shapes(index: TimelineIndex) -> bool:
    """In the recording itself, or in the capture trace of its graphs."""
    return any(one.inputs and one.inputs.dims for one in attribution_of(index).attributes)


class _Calls(NamedTuple):
    call: Ints  # rows in the attribution's calls, ascending
    gpu_ns: Ints
    defers: Mask
    rows: Ints  # the attribution's rows of their work
    call_of_row: Ints  # for each of `rows`, a position in `call`


class _Identity(NamedTuple):
    """Calls whose inputs differ only in what does not change the cost, such as a scalar, are one shape."""

    operator: str
    inputs: Inputs  # only the sizes and the types
    cost: Cost | str
    peaks: Peaks | None
    named_tf32: bool


def find_shapes(scope: Scope) -> Shapes:
    if not has_shapes(scope.index):
        return Shapes([], 0, 0, *np.empty((3, 0), np.int64))
    attribution = attribution_of(scope.index)
    calls, launched_ns, unlaunched_ns = _calls_in(scope, attribution)
    identities, group = _identify(scope.index, attribution, calls)
    shapes = []
    members = members_of(group, len(identities)), members_of(group[calls.call_of_row], len(identities))
    for (operator, inputs, cost, peaks, tf32), own, own_rows in zip(identities, *members, strict=True):
        key = hash((operator, inputs, cost, peaks and peaks.name, tf32))
        known, reason = (cost, "") if isinstance(cost, Cost) else (None, cost)
        parts = calls.call[own], calls.gpu_ns[own], calls.rows[own_rows]
        shapes.append(Shape(key, operator, inputs, known, reason, peaks, tf32, *parts))
    ranking = sorted(range(len(shapes)), key=lambda at: (-(shapes[at].saving_ns or 0), -shapes[at].gpu_ns))

    # Thread by thread. The calls of one graph launch are in the order in which their kernels ran.
    first = calls.rows[np.unique(calls.call_of_row, return_index=True)[1]]
    launch = attribution.launch[first]
    order = np.lexsort((first, launch, attribution.events.lane[launch]))
    sequence = narrowed(np.argsort(ranking), np.int32)[group[order]], calls.call[order], calls.gpu_ns[order]
    return Shapes([shapes[at] for at in ranking], launched_ns + unlaunched_ns, launched_ns, *sequence)


def _calls_in(scope: Scope, attribution: Attribution) -> tuple[_Calls, int, int]:
    """Also the time of the work with and without a recorded launch.

    A call that is partly in the scope counts in full, or its rate would be overstated.
    """
    subject, defers = _subjects(attribution)
    counts = attribution.category != Category.COMMUNICATION
    chosen = scope.once(rows_in)[counts[scope.once(rows_in)]]
    rows = positions(np.isin(subject, subject[chosen]) & counts & (subject != NONE))
    calls, gpu_ns = attribution.cover(subject[rows], rows)
    unlaunched_ns = scope.index.durations(attribution.work[chosen[subject[chosen] == NONE]]).sum()
    kept = attribution.calls.is_operator[calls]
    calls, rows = narrowed(calls[kept], np.int32), rows[np.isin(subject[rows], calls[kept])]
    found = _Calls(calls, narrowed(gpu_ns[kept], np.int32), defers[calls], rows, np.searchsorted(calls, subject[rows]))
    return found, int(gpu_ns.sum()), int(unlaunched_ns)


def _identify(index: TimelineIndex, attribution: Attribution, calls: _Calls) -> tuple[list[_Identity], Ints]:
    """The distinct identities, and each call's position among them."""
    work = attribution.work[calls.rows]

    def any_named(test: Callable[[str], bool]) -> Mask:
        return np.bincount(calls.call_of_row, index.named(work, test), len(calls.call)) > 0

    lane = np.zeros(len(calls.call), np.int64)
    lane[calls.call_of_row] = index.events.lane[work]
    tf32 = any_named(lambda name: bool(_TF32_KERNEL.search(name)))
    host_copy = any_named(lambda name: bool(_COPY_NAME.match(name) and _HOST_COPY.search(name)))
    recorded = attribution.calls.name[calls.call], attribution.calls.attributes[calls.call]
    examples, variant = distinct_rows([*recorded, lane, tf32, host_copy, calls.defers])
    peaks, numbers = _peaks_by_lane(index), []
    identities: dict[_Identity, int] = {}
    for at in examples.tolist():
        call = int(calls.call[at])
        operator, inputs = attribution.name_of(call), attribution.inputs_of(call) or Inputs()
        cost = _COUNTED_INSIDE if calls.defers[at] else cost_of(operator, inputs)
        cost = _CROSSES_LINK if host_copy[at] and operator == "aten::copy_" else cost
        is_tf32 = bool(tf32[at]) and isinstance(cost, Cost) and cost.type.name == "FP32"
        identity = _Identity(operator, Inputs(inputs.dims, inputs.types), cost, peaks[lane[at]], is_tf32)
        numbers.append(identities.setdefault(identity, len(identities)))
    return list(identities), np.array(numbers, np.int64)[variant]


def _subjects(attribution: Attribution) -> tuple[Ints, Mask]:
    """The call that each row counts for, and the calls that leave their work to one inside them.

    A row counts for the outermost call with a cost model, or else for its owner. But `linear` leaves its product to the
    `addmm` inside it. So does an operator that calls itself: under autocast or on a DTensor, the inner call has the
    types and sizes that really ran.
    """
    name, parent = attribution.calls.name, attribution.calls.parent
    example, number = numbered(name)
    modelled, gemm = (
        np.array([test(attribution.names[at]) for at in name[example]], bool)[number] for test in (has_model, is_gemm)
    )
    defers = np.zeros(len(name), bool)
    inner = outer = np.flatnonzero(modelled)
    while len(inner):
        inner, outer = inner[parent[outer] != NONE], parent[outer][parent[outer] != NONE]
        defers[outer[(name[outer] == name[inner]) | (gemm[outer] & gemm[inner])]] = True
    subject = attribution.by.call.copy()
    rows = np.flatnonzero(subject != NONE)
    outer = subject[rows]
    while len(rows):
        claims = modelled[outer] & ~defers[outer]
        subject[rows[claims]] = outer[claims]
        rows, outer = rows[parent[outer] != NONE], parent[outer][parent[outer] != NONE]
    return subject, defers


def _peaks_by_lane(index: TimelineIndex) -> list[Peaks | None]:
    """GPUs of one model share one object."""
    gpus = [index.timeline.gpu_of(lane) for lane in range(len(index.timeline.lanes))]
    by_name: dict[str, Peaks] = {}
    known = {gpu: (peaks := peaks_of(gpu)) and by_name.setdefault(peaks.name, peaks) for gpu in set(gpus)}
    return [known[gpu] for gpu in gpus]
