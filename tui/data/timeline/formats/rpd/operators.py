"""The markers that `torch.autograd.profiler.emit_nvtx` puts around each operator.

Their text is like `aten::mm, seq = 7, op_id = 12, sizes = [[2, 3], [3, 4]], input_op_ids = [(9,0), (10,0)]`.
"""

from __future__ import annotations

import re
from typing import NamedTuple

import numpy as np

from tui.core.arrays import Ints
from tui.data.io.json_records import loose
from tui.data.timeline.attributes import NONE, Inputs
from tui.data.timeline.formats.pytorch_arguments import tensor_sizes
from tui.data.timeline.model import NO_AUTOGRAD, Autograd, Role

_SUFFIX = re.compile(
    r", (?=(?:seq|op_id|sizes) = [\d\[])(?:seq = (\d{1,18})(?:, )?)?(?:op_id = \d+(?:, )?)?(?:sizes = (.*\]))?"
)
_BACKWARD = re.compile(r"autograd::engine::evaluate_function|.*Backward\d*$")


class Marker(NamedTuple):
    name: str
    from_pytorch: bool
    sizes: str
    sequence: int


def parse(text: str) -> Marker:
    text = text.partition(", input_op_ids = ")[0]
    if not (suffix := _SUFFIX.search(text)):
        return Marker(text, False, "", NONE)
    return Marker(text[: suffix.start()], True, suffix[2] or "", int(suffix[1] or NONE))


def role_of(name: str, from_pytorch: bool, has_sequence: bool) -> Role:
    """`record_function` ranges have the same suffix as operators, and C++ programs also name ranges `a::b`."""
    if name.startswith("nn.Module: "):
        return Role.MODULE
    if name.startswith("aten::") or has_sequence or (from_pytorch and ("::" in name or is_backward(name))):
        return Role.OPERATOR
    return Role.MARKER


def is_backward(name: str) -> bool:
    return bool(_BACKWARD.match(name))


def inputs_of(sizes: str) -> Inputs | None:
    dims = loose(sizes.encode()) if sizes else None
    return Inputs(tuple(map(tensor_sizes, dims))) if isinstance(dims, list) and dims else None


def link_passes(operators: Ints) -> Autograd:
    """From rows of event, sequence number, process, thread, start and whether the operator is a backward one.

    A backward operator has the number of its forward operator, which is the last to start with that number. Each
    thread counts for itself, so a number that several threads used ties nothing.
    """
    event, sequence, process, thread, _, backward = operators[np.lexsort(operators.T[[4, 1, 2]])].T
    if not len(event):
        return NO_AUTOGRAD
    group = np.append(0, np.cumsum((np.diff(sequence) != 0) | (np.diff(process) != 0)))
    latest = np.maximum.accumulate(np.where(backward, 0, np.arange(len(event))))
    is_linked = (backward != 0) & (backward[latest] == 0) & (group[latest] == group)
    forwards = np.flatnonzero(backward == 0)
    shared = group[forwards[1:]][(np.diff(group[forwards]) == 0) & (np.diff(thread[forwards]) != 0)]
    forward = np.where(is_linked & ~np.isin(group, shared), event[latest], NONE)
    return Autograd(event.copy(), forward)
