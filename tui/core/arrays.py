"""The arrays that hold whole columns: their types, and a few operations that NumPy lacks."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]

T = TypeVar("T", bound=np.generic)
PIECE = 1 << 16  # rows to work on at a time


def mean_of_recorded(values: Floats) -> float:
    total = float(values.sum())
    if total != total:
        values = values[~np.isnan(values)]
        total = float(values.sum())
    return total / len(values) if len(values) else float("nan")


def narrowed(values: Ints, at_least: type[np.signedinteger[Any]] = np.int8) -> Ints:
    """In the narrowest signed type that holds them. Arithmetic on the result can overflow."""
    largest = max(-int(values.min(initial=0)), int(values.max(initial=0)))
    return values.astype(np.promote_types(np.min_scalar_type(-largest - 1), at_least))


def numbered(values: Ints) -> tuple[Ints, Ints]:
    """A position of each distinct value, in their order, and each value's number among them. None may be negative."""
    size = int(values.max(initial=0)) + 1
    if size > 8 * len(values):  # sorting is then quicker than a table of all possible values
        return np.unique(values, return_index=True, return_inverse=True)[1:]
    position = np.full(size, -1, np.int64)
    position[values] = np.arange(len(values))
    used = position >= 0
    return position[used], (np.cumsum(used) - 1)[values]


def in_pieces(compute: Callable[..., NDArray[T]], *columns: NDArray[Any]) -> NDArray[T]:
    """`compute(*columns)` for a function that works row by row, without temporary arrays of the full length."""
    first = compute(*(column[:PIECE] for column in columns))
    if len(columns[0]) <= PIECE:
        return first
    result = np.empty(len(columns[0]), first.dtype)
    result[:PIECE] = first
    for at in range(PIECE, len(result), PIECE):
        result[at : at + PIECE] = compute(*(column[at : at + PIECE] for column in columns))
    return result
