"""What the host was running at each launch: the operators, the modules and the Python functions around it.

Columns have 32 bits, since there can be a row for every event.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tui.analysis.operators.categories import is_optimizer_step
from tui.analysis.operators.python_lines import Author, author_of
from tui.core.arrays import Ints, Mask, narrowed, positions
from tui.data.timeline.model import NONE, Role, Timeline, renumbering

PYTORCH = "PyTorch trace"
_BACKWARD = "autograd::engine::evaluate_function"


@dataclass(frozen=True, eq=False)
class Calls:
    """A row for each operator call that encloses a launch, and for each launch outside every operator."""

    name: Ints  # index into the names
    attributes: Ints  # index into the attributes
    parent: Ints  # the row of the enclosing operator call, or NONE
    event: Ints  # NONE for a call that a graph replayed
    is_operator: Mask  # False for a launch that stands for itself
    backward: Mask
    line: Ints  # as in Callers


@dataclass(frozen=True, eq=False)
class Modules:
    """The tree of modules. A module that is called from two places has a row for each."""

    name: Ints  # index into the names
    parent: Ints  # an earlier row, or NONE


@dataclass(frozen=True, eq=False)
class Callers:
    """A row for each launch. Backward work has the module and the lines of its forward operator."""

    call: Ints  # the row in Calls of the innermost operator
    module: Ints  # the row in Modules of the innermost module, or NONE
    inside_module: Mask  # whether the launch itself lies in that module, rather than its forward operator
    line: Ints  # the innermost of the user's own Python functions: an index into the names, or NONE
    library_line: Ints  # the same for a library such as transformers or vLLM, if that is further in
    backward: Mask
    in_optimizer: Mask


def uses_ranges(timeline: Timeline) -> bool:
    """Whether marked ranges take the place of both operators and modules, as in a program without PyTorch."""
    return timeline.format != PYTORCH and not timeline.has_operators


def find_callers(timeline: Timeline, launches: Ints) -> tuple[Callers, Calls, Modules]:
    stack = _Stacks(timeline, launches)
    at, role, parent = stack.launches, stack.role, stack.parent
    by_ranges = uses_ranges(timeline)
    is_operator = role == (Role.MARKER if by_ranges else Role.OPERATOR)
    # Other profilers see PyTorch's operators but not its modules, so the program's own ranges stand for those.
    has_modules = timeline.format == PYTORCH or (role == Role.MODULE).any()
    is_module = role == (Role.MODULE if has_modules and not by_ranges else Role.MARKER)
    backward = _nearest(stack.named(is_operator, _is_backward) | (stack.origin != parent), parent)[:-1] != NONE

    operator = _nearest(is_operator, parent)
    owner = np.where(operator[at] == NONE, at, operator[at])
    is_call = is_operator.copy()
    is_call[owner] = True
    rows = positions(is_call)
    call_of: NDArray[Any] = renumbering(rows, len(role))

    author = stack.named(role == Role.PYTHON, author_of)
    user, library = (_nearest(author == one, stack.origin)[:-1] for one in (Author.USER, Author.LIBRARY))
    names = np.append(stack.name, np.int32(NONE))
    attributes: NDArray[Any] = timeline.events.attributes
    calls = Calls(
        name=stack.name[rows],
        attributes=attributes[stack.event[rows]],
        parent=call_of[operator[parent[rows]]],
        event=stack.event[rows],
        is_operator=is_operator[rows],
        backward=backward[rows],
        line=names[user[rows]],
    )
    call, line = call_of[owner], names[user[at]]
    library_line = names[np.where(library[at] > user[at], library[at], NONE)]
    del operator, owner, rows, call_of, user, library  # each is as long as the timeline

    module = _nearest(is_module, stack.origin)
    modules, node = _module_tree(stack, is_module, module, backward)
    callers = Callers(
        call=call,
        module=node[module[at]],
        inside_module=(module[at] != NONE) & (_nearest(is_module, parent)[at] == module[at]),
        line=line,
        library_line=library_line,
        backward=backward[at],
        in_optimizer=_nearest(stack.named(role != Role.CALL, is_optimizer_step) > 0, parent)[at] != NONE,
    )
    return callers, calls, modules


class _Stacks:
    """The launches and the host events around them, renumbered. Most events enclose no launch, and are left out."""

    def __init__(self, timeline: Timeline, launches: Ints) -> None:
        events, nothing = timeline.events, np.empty(0, np.int64)
        parent, origin = (timeline.parent, _origins(timeline)) if len(launches) else (nothing, nothing)
        kept = np.zeros(len(events) + 1, bool)
        kept[NONE], found = True, launches
        while len(found := np.unique(found[~kept[found]])):
            kept[found] = True
            found = np.append(parent[found], origin[found])
        self.event = positions(kept[:-1])
        row: NDArray[Any] = renumbering(self.event, len(events))
        self.launches, self.parent, self.origin = row[launches], row[parent[self.event]], row[origin[self.event]]
        self.role = events.role[self.event]
        self.name: NDArray[Any] = events.name[self.event]
        self._names = timeline.names

    def named(self, among: Mask, read: Callable[[str], int]) -> Ints:
        """`read` of the name of each of these, and 0 for the others."""
        values = np.zeros(len(self._names), np.int8)
        used = np.flatnonzero(np.bincount(self.name[among]))
        values[used] = [read(self._names[name]) for name in used.tolist()]
        return np.where(among, values[self.name], 0)


def _is_backward(operator: str) -> bool:
    return operator.startswith(_BACKWARD)


def _origins(timeline: Timeline) -> NDArray[np.int32]:
    """Each event's parent; for a backward operator, its forward operator."""
    links, parent = timeline.autograd, timeline.parent
    origin = parent.copy()
    linked = (links.forward != NONE) & (links.forward < links.event)
    backward, forward = links.event[linked], links.forward[linked]
    # The engine's own event around a backward operator also adds up and reduces that operator's gradients.
    outer = parent[backward]
    is_engine = np.array([_is_backward(name) for name in timeline.names])[timeline.events.name[outer]]
    is_engine &= forward < outer
    origin[outer[is_engine]], origin[backward] = forward[is_engine], forward
    return origin


def _nearest(wanted: Mask | Ints, parent: Ints) -> Ints:
    """For each row, itself or its nearest ancestor that is wanted, or NONE. An extra last item maps NONE to NONE."""
    found: NDArray[Any] = np.append(np.where(wanted, np.arange(len(parent), dtype=np.int32), parent), np.int32(NONE))
    done = np.append(wanted != 0, True)
    searching = positions(~done[found])
    while len(searching):
        found[searching] = found[found[searching]]
        searching = searching[~done[found[searching]]]
    return found


def _module_tree(stack: _Stacks, is_module: Mask, module: Ints, backward: Mask) -> tuple[Modules, Ints]:
    """The tree, and each module call's row in it. An extra last item maps NONE to NONE."""
    rows = np.flatnonzero(is_module)
    outer = module[stack.origin]
    # Activation checkpointing runs a module again in the backward pass. It belongs where it first ran.
    first = np.full(int(stack.name.max(initial=0)) + 1, NONE)
    names, places = np.unique(stack.name[rows], return_index=True)
    first[names] = rows[places]
    outermost = _nearest(is_module, stack.parent)[stack.parent[rows]] == NONE
    again = rows[backward[rows] & outermost]
    outer[again] = outer[first[stack.name[again]]]

    node = np.full(len(is_module) + 1, NONE)
    keys, count = [np.empty(0, np.int64)], 0
    while len(rows):
        ready = (outer[rows] == NONE) | (node[outer[rows]] != NONE)
        level, rows = rows[ready], rows[~ready]
        distinct, number = np.unique(node[outer[level]] * len(first) + stack.name[level], return_inverse=True)
        node[level] = count + number
        keys.append(distinct)
        count += len(distinct)
    parent, name = np.divmod(np.concatenate(keys), len(first))
    return Modules(name, parent), narrowed(node, np.int32)
