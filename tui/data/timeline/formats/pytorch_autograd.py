"""Links each backward operator of a PyTorch trace to its forward operator."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from tui.core.arrays import GrowingColumns, Ints, members_of
from tui.data.timeline.links import look_up
from tui.data.timeline.model import NONE, Autograd


class AutogradLinks:
    """The trace draws a flow from the start of a forward operator to the start of its backward operator."""

    def __init__(self) -> None:
        self._operators = GrowingColumns(event=np.int32, thread=np.int32)
        self._flow_ends = GrowingColumns(process=np.int32, flow=np.int64, thread=np.int32, at=np.int64, tail=np.bool_)

    def add_operators(self, event: Ints, thread: Ints) -> None:
        self._operators.add((event, thread), len(event))

    def add_flow_ends(self, process: ArrayLike, flow: Ints, thread: ArrayLike, at: Ints, is_forward: ArrayLike) -> None:
        self._flow_ends.add((process, flow, thread, at, is_forward), len(flow))

    def build(self, start: Ints, end: Ints) -> Autograd:
        """Takes the times of all events."""
        event, thread = self._operators.take().values()
        process, flow, flow_thread, at, is_tail = self._flow_ends.take().values()
        row = np.full(len(flow), NONE, np.int32)
        for operators, ends in zip(members_of(thread), members_of(flow_thread), strict=False):
            innermost_first = operators[np.lexsort((-operators, end[event[operators]]))]
            row[ends] = look_up(at[ends], start[event[innermost_first]], innermost_first)
        forward = np.full(len(event), NONE)
        for ends in members_of(process):
            tails, heads = ends[is_tail[ends]][::-1], ends[~is_tail[ends]]
            origin = look_up(flow[heads], flow[tails], row[tails])
            whole = (origin != NONE) & (row[heads] != NONE)
            forward[row[heads[whole]]] = event[origin[whole]]
        return Autograd(event, forward)
