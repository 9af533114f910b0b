"""The arrays that hold whole columns: their types, and a few operations that NumPy lacks."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, Literal, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]

T = TypeVar("T", bound=np.generic)
PIECE = 1 << 16  # rows to work on at a time


class GrowingColumns:
    """Large ones grow in place. A list of pieces would need a copy to join, and its memory is often not given back."""

    def __init__(self, **types: type[np.generic]) -> None:
        self._types = types
        self._packed = {field: bytearray() for field in types}

    def add(self, columns: Iterable[ArrayLike], length: int) -> None:
        """A single value applies to all rows."""
        for (field, kind), values in zip(self._types.items(), columns, strict=True):
            column: NDArray[Any] = np.empty(length, kind)
            column[:] = values
            self._packed[field] += column.data

    def __getitem__(self, field: str) -> NDArray[Any]:
        """It may be changed in place. No row can be added while it is held."""
        return np.frombuffer(self._packed[field], self._types[field])

    def take(self) -> dict[str, NDArray[Any]]:
        """All columns, which leaves these empty."""
        columns = {field: self[field] for field in self._types}
        self._packed = {field: bytearray() for field in self._types}
        return columns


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


def positions(kept: Mask) -> Ints:
    """`np.flatnonzero` in 32 bits, for an index that is kept. Search it with `places_in`."""
    return np.flatnonzero(kept).astype(np.int32)


def places_in(ordered: Ints, values: ArrayLike, side: Literal["left", "right"] = "left") -> Ints:
    """`np.searchsorted`, which would copy all of a narrow array to compare it with wide values. They must fit in it."""
    return np.searchsorted(ordered, np.asarray(values, ordered.dtype), side)


def order_by_group(groups: NDArray[np.integer], at_least: int = 0) -> tuple[Ints, Ints]:
    """Positions in 32 bits, ascending within each group, and the size of each group. Groups are numbered from 0."""
    sizes = np.bincount(groups, minlength=at_least)
    order: NDArray[Any] = np.empty(len(groups), np.int32)
    free, narrow = np.cumsum(sizes) - sizes, np.min_scalar_type(len(sizes))  # narrow numbers get a radix sort
    for at in range(0, len(groups), PIECE):
        piece = groups[at : at + PIECE].astype(narrow)
        piece = piece[own := np.argsort(piece, kind="stable")]
        heads = np.flatnonzero(np.append(True, piece[1:] != piece[:-1]))
        lengths = np.diff(heads, append=len(piece))
        order[np.repeat(free[piece[heads]] - heads, lengths) + np.arange(len(piece))] = own + at
        free[piece[heads]] += lengths
    return order, sizes


def members_of(groups: NDArray[np.integer], at_least: int = 0) -> list[Ints]:
    """The positions in each group."""
    order, sizes = order_by_group(groups, at_least)
    return np.split(order, np.cumsum(sizes))[:-1]


def numbered(values: Ints) -> tuple[Ints, Ints]:
    """A position of each distinct value, in their order, and each value's number among them. None may be negative."""
    size = int(values.max(initial=0)) + 1
    if size > 8 * len(values):  # sorting is then quicker than a table of all possible values
        return np.unique(values, return_index=True, return_inverse=True)[1:]
    position = np.full(size, -1, np.int64)
    position[values] = np.arange(len(values))
    used = position >= 0
    return position[used], (np.cumsum(used) - 1)[values]


def distinct_rows(columns: Iterable[Ints | Mask]) -> tuple[Ints, Ints]:
    """As `numbered`, for the rows of these columns. Their values may be -1."""
    example = number = np.zeros(1, np.int64)
    for column in columns:
        example, number = numbered(number * (int(column.max(initial=0)) + 2) + column + 1)
    return example, number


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
