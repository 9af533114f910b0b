"""A series: runs of one program in order, and each kernel's course through them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile

import numpy as np

from tui.analysis.compare.kernels import KernelChange
from tui.analysis.compare.noise import MIN_SHARE_OF_RUN, Estimate
from tui.analysis.compare.what_changed import COUNTER_NOISE, MIN_CYCLE_AGREEMENT, MIN_POINTS
from tui.analysis.series.follow import follow
from tui.analysis.series.run import Figure, KernelRun, Run
from tui.core.drawing.changes import change_pct
from tui.core.kernels.runtime import is_runtime_kernel

MIN_RUNS = 3
_MIN_SHARE = 0.02  # of the largest count in the same unit; a smaller move cannot explain a change


@dataclass(frozen=True)
class _Change(KernelChange):
    """As in a comparison of counters, a change is also noise if the cycles deny it, or if it is one brief launch."""

    added_cycles_ns: float | None = None

    @cached_property
    def estimate(self) -> Estimate:
        found, new, old = KernelChange(self.current, self.baseline).estimate, self.current, self.baseline
        if not (new and old and found.judgement and found.change_pct):
            return found
        total_ns = max(100 * side.sum_ns / side.pct for side in (new, old))
        brief = new.count == old.count == 1 and abs(self.added_ns) < MIN_SHARE_OF_RUN * total_ns
        added_ns, cycles = old.mean_ns * found.change_pct / 100, self.added_cycles_ns
        denied = cycles is not None and cycles / added_ns < MIN_CYCLE_AGREEMENT
        return replace(found, outcome="within noise") if brief or denied else found


@dataclass(frozen=True, eq=False)
class Step:
    """A kernel in one run of the series."""

    run: Run
    number: int  # from 1
    kernel: KernelRun | None  # None where the run lacks it
    followed: str  # how it was found, if its name changed here
    first: KernelRun | None  # these two are None until it has a cost to compare with
    previous: KernelRun | None

    @cached_property
    def since_first(self) -> KernelChange | None:
        return self._against(self.first)

    @cached_property
    def since_previous(self) -> KernelChange | None:
        return self.since_first if self.previous is self.first else self._against(self.previous)

    def change_pct(self, since: KernelRun | None) -> float | None:
        return change_pct(self.kernel.cost, since.cost) if self.kernel and since else None

    def _against(self, old: KernelRun | None) -> KernelChange | None:
        new = self.kernel
        if not (new and old and new.mean_ns and old.mean_ns):
            return None
        added = new.cycles_ns - old.cycles_ns if new.cycles_ns and old.cycles_ns and new.gpu == old.gpu else None
        return _Change(new.time, old.time, added)


@dataclass(frozen=True, eq=False)
class Course:
    """One kernel through all the runs."""

    steps: Sequence[Step]

    @cached_property
    def kernels(self) -> list[KernelRun]:
        return [step.kernel for step in self.steps if step.kernel]

    @property
    def name(self) -> str:
        """The latest."""
        return self.kernels[-1].name

    @property
    def last(self) -> Step:
        return next(step for step in reversed(self.steps) if step.kernel)

    @property
    def kind(self) -> str:
        return self.steps[0].run.recording.kind

    @property
    def order(self) -> tuple[bool, float, int]:
        """The costliest in any run first; of builds, those that changed most."""
        cost = max((k.time.sum_ns if k.time and k.mean_ns else k.cost or 0) for k in self.kernels)
        changes = 0 if cost else len({(k.vgprs, k.waves_per_simd, *k.figures.values()) for k in self.kernels})
        return is_runtime_kernel(self.name), -cost, -changes

    @property
    def real_change_ns(self) -> float:
        """The largest change in its total time from one run to the next that is more than noise."""
        changes = (step.since_previous for step in self.steps)
        return max((abs(change.added_ns) for change in changes if change and change.estimate.judgement), default=0)

    @cached_property
    def moved(self) -> list[Figure]:
        """The figures that moved beyond noise, the furthest first. Those that moved in step count once."""
        known = dict.fromkeys(figure for kernel in self.kernels for figure in kernel.figures)
        values = {f: np.array([k.figures[f] for k in self.kernels if f in k.figures]) for f in known}
        largest: dict[str, float] = {}
        for figure, own in values.items():
            if figure.metric or figure.unit.startswith("Cycles"):
                largest[figure.unit] = max(largest.get(figure.unit, 0), float(own.max()))
        scores: dict[object, tuple[float, Figure]] = {}
        for figure, own in values.items():
            top, span = float(np.abs(own).max()), float(np.ptp(own))
            if figure.unit == "Percent":
                score, real = min(span / 100, 1), span >= MIN_POINTS and span > COUNTER_NOISE * top
            elif figure.metric or figure.unit.startswith("Cycles"):
                score = span / (largest[figure.unit] or 1)
                real = score >= _MIN_SHARE and span > COUNTER_NOISE * top
            else:  # chosen by the program or the compiler, so exact
                score, real = span / (top or 1), span > 0
            key = tuple(np.round(own / (top or 1), 2).tolist()) if figure.metric else figure
            if real and score > scores.get(key, (0, figure))[0]:
                scores[key] = score, figure
        return [figure for _, figure in sorted(scores.values(), key=lambda pair: -pair[0])]


@dataclass(frozen=True, eq=False)
class Series:
    runs: Sequence[Run]  # of one kind
    chosen: Mapping[str, str] | None = None  # a kernel's name in the first run, by a later name

    @cached_property
    def courses(self) -> list[Course]:
        """Of the kernels that are in at least two runs, costliest first."""
        courses = []
        for track in follow(self.runs, self.chosen):
            steps, first, previous = [], None, None
            for number, (run, found) in enumerate(zip(self.runs, track, strict=True), 1):
                kernel, how = found or (None, "")
                steps.append(Step(run, number, kernel, how, first, previous))
                if kernel and kernel.cost:
                    first, previous = first or kernel, kernel
            courses.append(Course(steps))
        return sorted((course for course in courses if len(course.kernels) > 1), key=lambda course: course.order)

    @property
    def has_own_kernel(self) -> bool:
        """Every program shares the runtime's fills and copies."""
        return any(not is_runtime_kernel(course.name) for course in self.courses)

    @cached_property
    def labels(self) -> list[str]:
        """For each run, the first name in its path that tells it from others."""
        paths = [run.recording.path.absolute().parts for run in self.runs]
        shared = sum(1 for _ in takewhile(lambda names: len(set(names)) == 1, zip(*paths, strict=False)))

        def label(own: tuple[str, ...], depth: int) -> str:
            return "/".join(own[shared : shared + depth]) or own[-1]

        depths = range(1, max(map(len, paths)) + 1)
        depth = next((d for d in depths if len({label(own, d) for own in paths}) == len(set(paths))), 1)
        return [run.name or label(own, depth) for run, own in zip(self.runs, paths, strict=True)]

    @property
    def synthetic(self) -> bool:
        return any(run.synthetic for run in self.runs)
