"""Adds up the GPU time that operator calls own, by any property of the work."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, TypeVar

import numpy as np

from tui.analysis.operators.attribution import Attribution, attribution_of, rows_in
from tui.analysis.operators.categories import CATEGORY_NAMES, is_rccl
from tui.analysis.timeline.scope import Scope
from tui.core.arrays import Ints, Mask, distinct_rows, members_of, narrowed, numbered
from tui.data.timeline.model import NONE

K = TypeVar("K", bound=Hashable)


@dataclass(frozen=True, eq=False)
class Owned:
    """Rows of an Attribution, each with the time that it adds to the cover of its call."""

    attribution: Attribution
    rows: Ints
    ns: Ints

    def where(self, kept: Mask | Ints) -> Owned:
        return Owned(self.attribution, self.rows[kept], self.ns[kept])

    @property
    def events(self) -> Ints:
        return self.attribution.work[self.rows]

    @cached_property
    def gpu_ns(self) -> int:
        return int(self.ns.sum())

    @cached_property
    def backward_ns(self) -> int:
        return int(self.ns[self.attribution.by.backward[self.rows]].sum())

    @cached_property
    def count(self) -> int:
        """Of calls."""
        return len(numbered(self.attribution.by.call[self.rows] + 1)[0])

    @cached_property
    def category(self) -> str:
        """The one with the most time."""
        return CATEGORY_NAMES[np.bincount(self.attribution.category[self.rows], self.ns + 1.0).argmax()]

    def by(self, columns: Sequence[Ints], key: Callable[..., K | None]) -> list[Total[K]]:
        """Costliest first. `key` gets each distinct row of the Attribution's columns; None leaves that work out."""
        example, number = distinct_rows(column[self.rows] for column in columns)
        keys: dict[K | None, int] = {}
        distinct = zip(*(column[self.rows[example]].tolist() for column in columns), strict=True)
        group = narrowed(np.array([keys.setdefault(key(*values), len(keys)) for values in distinct], np.int64))[number]
        del number
        parts = [self] if len(keys) == 1 else map(self.where, members_of(group))
        totals = [Total(one, part) for one, part in zip(keys, parts, strict=True) if one is not None]
        return sorted(totals, key=lambda total: -total.work.gpu_ns)

    def by_name(self, names: Ints) -> list[Total[str]]:
        """By a column of indexes into the names."""
        return self.by([names], lambda name: self.attribution.text(name) or None)


@dataclass(frozen=True, eq=False)
class Total(Generic[K]):
    key: K
    work: Owned


def launched(scope: Scope) -> Owned:
    """All the work whose launch was recorded."""
    attribution, rows = attribution_of(scope.index), scope.once(rows_in)
    rows = rows[attribution.by.call[rows] != NONE]
    groups = 2 * attribution.by.call[rows] + scope.index.named(attribution.work[rows], is_rccl)
    return Owned(attribution, narrowed(rows, np.int32), narrowed(attribution.shares(groups, rows), np.int32))


def owned(scope: Scope) -> Owned:
    """Without RCCL's kernels, whose time is mostly spent waiting for other ranks."""
    work = scope.once(launched)
    return work.where(~waits) if (waits := scope.index.named(work.events, is_rccl)).any() else work


def by_operator(scope: Scope) -> list[Total[str]]:
    work = scope.once(owned)
    return work.by_name(work.attribution.operator)


def by_category(scope: Scope) -> list[Total[str]]:
    work = scope.once(launched)
    return work.by([work.attribution.category], CATEGORY_NAMES.__getitem__)


def class_of(module: str) -> str:
    """ "Linear_2" is a Linear."""
    return re.sub(r"_[0-9]+$", "", module)
