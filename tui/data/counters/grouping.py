"""Groups rows with equal keys."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tui.core.arrays import Ints


def group(*keys: NDArray[Any]) -> tuple[Ints, Ints]:
    """Each row's group of equal keys, numbered in order of first appearance, and the first row of each group."""
    rows = len(keys[0])
    order = np.lexsort(keys)
    begins = np.arange(rows) == 0
    for key in keys:
        ordered = key[order]
        begins[1:] |= ordered[1:] != ordered[:-1]
    firsts = order[begins]
    groups = np.empty(rows, np.int64)
    groups[order] = np.argsort(np.argsort(firsts))[np.cumsum(begins) - 1]
    return groups, np.sort(firsts)


def occurrence(groups: Ints) -> Ints:
    """How many earlier rows are in the same group."""
    order = np.argsort(groups, kind="stable")
    ordered = groups[order]
    places = np.empty(len(groups), np.int64)
    places[order] = np.arange(len(groups)) - np.searchsorted(ordered, ordered)
    return places
