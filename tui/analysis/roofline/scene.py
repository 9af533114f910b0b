"""What one roofline shows: which points, which of them are selected, where they came from, and which roofs."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tui.analysis.roofline.points import Point, Points
from tui.analysis.roofline.roofs import Ceiling
from tui.core.arrays import Floats, Ints, Mask

_MAX_DEFAULT_TYPES = 5
_NEGLIGIBLE_SHARE = 0.02
_FALLBACK_TYPES = frozenset(["FP32"])


@dataclass(frozen=True)
class RoofChoice:
    """Names of ceilings. None, or names that a GPU lacks, leave the choice to the kernels."""

    levels: frozenset[str] | None = None
    types: frozenset[str] | None = None
    dispatches: bool = False


@dataclass(frozen=True, eq=False)
class Subjects:
    """Kernels, costliest first, or dispatches in launch order."""

    are_dispatches: bool
    keys: Ints  # kernel indexes, or dispatch rows
    numbers: Ints  # ranks, or dispatch IDs
    kernel: Ints
    time_ns: Floats
    points: Points

    @cached_property
    def costliest_first(self) -> Ints:
        return np.argsort(-self.time_ns, kind="stable")


@dataclass(frozen=True, eq=False)
class Origins:
    """The baseline's points for some of the subjects."""

    items: Ints  # positions among the subjects, ascending
    sources: Ints  # for each of them, its index into points
    points: Points

    def of(self, item: int) -> Point | None:
        at = int(np.searchsorted(self.items, item))
        return self.points.point(self.sources[at]) if at < len(self.items) and self.items[at] == item else None

    def updated(self, other: Origins) -> Origins:
        """Merges origins from the same baseline; `other` wins."""
        items, firsts = np.unique(np.concatenate([other.items, self.items]), return_index=True)
        sources = np.concatenate([other.sources, self.sources + len(other.points)])[firsts]
        return Origins(items, sources, other.points.followed_by(self.points))


@dataclass(frozen=True, eq=False)
class Scene:
    subjects: Subjects
    selected: Mask
    choice: RoofChoice = RoofChoice()
    origins: Origins | None = None

    @cached_property
    def focus(self) -> int | None:
        """The position of the selected subject, if there is only one."""
        return int(self.selected.argmax()) if self.selected.sum() == 1 else None

    @cached_property
    def focus_point(self) -> Point | None:
        return None if self.focus is None else self.subjects.points.point(self.focus)

    @cached_property
    def known(self) -> list[Ceiling]:
        return [ceiling for ceiling in self.subjects.points.ceilings if ceiling.value]

    @cached_property
    def all_levels(self) -> list[Ceiling]:
        """Those on which points can lie, from the outermost in, though the height of their roof may be unknown."""
        return [c for c in self.subjects.points.ceilings if c.roof.kind == "memory" and c.roof.work]

    @cached_property
    def levels(self) -> list[Ceiling]:
        return _named(self.all_levels, self.choice.levels) or self.all_levels

    @cached_property
    def memory_roofs(self) -> list[Ceiling]:
        known = [ceiling for ceiling in self.known if ceiling.roof.kind == "memory"]
        return _named(known, self.choice.levels) or [ceiling for ceiling in known if ceiling in self.levels]

    @cached_property
    def chosen_types(self) -> list[Ceiling]:
        return _named([ceiling for ceiling in self.known if ceiling.roof.kind != "memory"], self.choice.types)

    @cached_property
    def types(self) -> list[Ceiling]:
        """As chosen, or else those that the selected subjects mostly use."""
        return self.chosen_types or self._main_types(self.selected) or self._usual_types

    @cached_property
    def other_types(self) -> list[Ceiling]:
        """The types of the unselected points, so that those have roofs too."""
        return [] if self.chosen_types else [c for c in self._main_types(None) if c not in self.types]

    @property
    def _usual_types(self) -> list[Ceiling]:
        return self._main_types(None) or _named(self.known, _FALLBACK_TYPES)

    def positions(self, points: Points) -> tuple[Floats, Floats]:
        """Intensity at the outermost shown level that a point uses, and rate. NaN where it has no place."""
        x = np.full(len(points), np.nan)
        for level in self.levels:
            x = np.where(np.isnan(x), points.intensity(level.roof), x)
        return x, np.where(np.isnan(x), np.nan, points.rate)

    def used_types(self, among: Mask | None, least_share: float = 0) -> list[Ceiling]:
        """The main types of these subjects or of all, by the time that they take."""
        points = self.subjects.points
        kept = (points.reason < 0) if among is None else (points.reason < 0) & among
        time = np.bincount(points.data_type[kept], self.subjects.time_ns[kept], len(points.ceilings))
        used = [points.ceilings[at] for at in np.argsort(-time, kind="stable") if time[at] > least_share * time.sum()]
        return [ceiling for ceiling in used if ceiling.value]

    def _main_types(self, among: Mask | None) -> list[Ceiling]:
        return self.used_types(among, _NEGLIGIBLE_SHARE)[:_MAX_DEFAULT_TYPES]


def _named(ceilings: list[Ceiling], names: frozenset[str] | None) -> list[Ceiling]:
    return [ceiling for ceiling in ceilings if ceiling.name in (names or ())]
