"""Binds the catalog to one workload: which metrics it has, and what each formula needs from it."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tui.analysis.counters.architecture import ABSENT, load_architecture
from tui.analysis.counters.formula import Call, FormulaError, Input, Node, Number, Quantity, evaluate, parse, walk
from tui.analysis.counters.metric import NOT_ON_THIS_GPU, READ_ZERO, Block, Metric, MetricTable
from tui.analysis.counters.own.block import Fault, OwnBlock
from tui.analysis.counters.own.definitions import NO_OWN_METRICS, OwnMetrics
from tui.analysis.roofline.roof_check import CheckedCeilings, check_ceilings
from tui.core.arrays import Ints, members_of
from tui.core.kernels.key import KernelKey, kernel_keys
from tui.core.kernels.labels import short_names
from tui.core.wording import counted, list_names
from tui.data.counters.channels import CHANNEL_COLUMN, ChannelTable
from tui.data.counters.model import Workload
from tui.data.counters.store import CounterStore

RAW_BLOCK = "raw"
CLOCKS = (Input("counter", "GRBM_GUI_ACTIVE"), Input("launch", "duration_ns"))


@dataclass(frozen=True, eq=False)
class Bound:
    """A formula whose quantities are filled in, with the inputs that vary by dispatch."""

    tree: Node
    columns: tuple[Input, ...]
    unavailable: str | None
    signed: bool = False

    @property
    def by_channel(self) -> bool:
        return any(column.source == "channel" for column in self.columns)


@dataclass(frozen=True)
class _Gaps:
    absent: bool = False
    uncollected: tuple[str, ...] = ()
    unknown: tuple[str, ...] = ()
    unmeasured: tuple[str, ...] = ()
    fault: str | None = None  # in a user's definition

    def __or__(self, other: _Gaps) -> _Gaps:
        return _Gaps(
            self.absent or other.absent,
            self.uncollected + other.uncollected,
            self.unknown + other.unknown,
            self.unmeasured + other.unmeasured,
            self.fault or other.fault,
        )

    def reason(self) -> str | None:
        if self.fault:
            return self.fault
        if self.absent:
            return NOT_ON_THIS_GPU
        if self.unmeasured:
            return f"{READ_ZERO}: {list_names(self.unmeasured)}"
        if self.uncollected:
            return f"not collected: {list_names(self.uncollected)}"
        return f"not recorded: {list_names(self.unknown)}" if self.unknown else None


_NO_GAPS = _Gaps()


def _first(options: list[tuple[Node, _Gaps]]) -> tuple[Node, _Gaps]:
    """Another counter may replace one that failed to count, but a constant may not."""
    failed = None
    for tree, gaps in options:
        if gaps.fault or (gaps == _NO_GAPS and not (failed and isinstance(tree, Number))):
            return tree, gaps
        if gaps.unmeasured and not failed:
            failed = tree, gaps
    return failed or options[-1]


class Engine:
    def __init__(self, workload: Workload, own_metrics: OwnMetrics = NO_OWN_METRICS) -> None:
        self.workload, self.own_metrics = workload, own_metrics
        self.architecture = load_architecture(workload.gpu.arch)
        self.own = OwnBlock(own_metrics, self.architecture, workload.counters)
        self._short_names: dict[int, list[str]] = {}
        self._bound: dict[Node, Bound] = {}
        self._quantities: dict[str, tuple[Node, _Gaps]] = {}

    @cached_property
    def kernels(self) -> list[KernelKey]:
        return kernel_keys(self.workload.dispatches.kernel_symbols)

    @cached_property
    def kernel_names(self) -> list[str]:
        return [key.name for key in self.kernels]

    def short_kernel_names(self, width: int) -> list[str]:
        if width not in self._short_names:
            self._short_names[width] = short_names(self.kernel_names, width)
        return self._short_names[width]

    @cached_property
    def warnings(self) -> tuple[str, ...]:
        return (*self._recording_warnings(), *dict.fromkeys(self.own.warnings))

    def _recording_warnings(self) -> tuple[str, ...]:
        if self.architecture.family is None:
            return (*self.workload.warnings, f"There is no performance model for {self.workload.gpu.arch}; "
                    "only kernel times and raw counters are shown.")  # fmt: skip
        warnings = (*self.workload.warnings, *self._checked_ceilings.warnings)
        cycles = self.workload.counters.get(CLOCKS[0].name)
        if stopped := 0 if cycles is None else int((cycles == 0).sum()):
            return (*warnings, f"{CLOCKS[0].name} is 0 in {counted(stopped, 'dispatch')}; "
                    "metrics that need a cycle count leave those out.")  # fmt: skip
        return warnings

    @property
    def ceilings(self) -> dict[str, float]:
        """The workload's measured ceilings, without those that are implausibly low."""
        return self._checked_ceilings.trusted

    @cached_property
    def _checked_ceilings(self) -> CheckedCeilings:
        return check_ceilings(self)

    @cached_property
    def _untimed(self) -> bool:
        durations = self.workload.dispatches.duration_ns
        return bool(len(durations) and np.isnan(durations).all())

    @cached_property
    def channel_columns(self) -> dict[str, dict[int, str]]:
        """For each per-channel counter, its column by channel number."""
        found: dict[str, dict[int, str]] = {}
        for column in self.workload.counters:
            if match := CHANNEL_COLUMN.fullmatch(column):
                found.setdefault(match[1], {})[int(match[2])] = column
        return found

    @property
    def channel_table(self) -> ChannelTable:
        """Slow the first time, as the files are read for it."""
        counters = self.workload.counters
        return counters.channels() if isinstance(counters, CounterStore) else self._given_channels

    @cached_property
    def _given_channels(self) -> ChannelTable:
        names = (name for columns in self.channel_columns.values() for name in columns.values())
        counters = self.workload.counters
        return ChannelTable.of_columns({name: counters[name] for name in names}, len(self.workload.dispatches))

    @cached_property
    def channel_count(self) -> int:
        return 1 + max((max(columns) for columns in self.channel_columns.values()), default=-1)

    @cached_property
    def _rows_by_kernel(self) -> list[Ints]:
        dispatches = self.workload.dispatches
        return members_of(dispatches.kernel, len(dispatches.kernel_symbols))

    def rows_of_kernels(self, kernels: Iterable[int]) -> Ints:
        return np.sort(np.concatenate([np.empty(0, np.int64), *(self._rows_by_kernel[kernel] for kernel in kernels)]))

    @cached_property
    def blocks(self) -> tuple[Block, ...]:
        """The blocks and tables that this GPU has, the user's own metrics, then the raw counters."""
        kept = []
        for block in self.architecture.blocks:
            tables = tuple(table for table in block.tables if table.on_this_gpu)
            if tables:
                kept.append(Block(block.id, block.title, block.short_title, tables, block.aliases))
        return (*kept, *self.own.blocks, self._raw_block())

    @cached_property
    def metrics(self) -> dict[str, Metric]:
        blocks = (*self.architecture.blocks, *self.own.blocks, self.blocks[-1])
        return {metric.id: metric for block in blocks for metric in block.metrics}

    def bind(self, formula: str | Node) -> Bound:
        tree = parse(formula) if isinstance(formula, str) else formula
        if (bound := self._bound.get(tree)) is None:
            filled, gaps = self._fill(tree)
            inputs = (node for node in walk(filled) if isinstance(node, Input))
            columns = dict.fromkeys(node for node in inputs if node.source not in ("gpu", "measured"))
            bound = self._bound[tree] = Bound(filled, tuple(columns), gaps.reason())
        return bound

    def why_unavailable(self, metric: Metric) -> str | None:
        """Why no selection can give this metric. It reads no counter values."""
        return self.bind(metric.tree).unavailable if metric.on_this_gpu else NOT_ON_THIS_GPU

    def constant(self, node: Input) -> float | None:
        if node.source == "measured":
            return self.ceilings.get(node.name)
        value: float | None = getattr(self.workload.gpu, node.name)
        return value

    def read_zero(self, node: Input) -> bool:
        """Whether the counter failed to count on some dispatches, or on all."""
        names = self.workload.unmeasured
        if node.source in ("channel", "all"):
            return any(name.startswith(f"{node.name}[") for name in names)
        return node.name in names

    def specified(self, formula: str | Node) -> float | None:
        """A formula over the GPU's specification alone, such as a peak. None unless it is known and positive."""
        bound = self.bind(formula)
        value = math.nan if bound.unavailable else float(evaluate(bound.tree, self.constant))
        return value if value > 0 else None

    def _fill(self, node: Node) -> tuple[Node, _Gaps]:
        if isinstance(node, Number):
            return node, _NO_GAPS
        if isinstance(node, Input):
            return self._fill_input(node)
        if isinstance(node, Quantity):
            if node.name not in self._quantities:
                self._quantities[node.name] = self._fill_quantity(node)
            return self._quantities[node.name]
        filled = [self._fill(argument) for argument in node.arguments]
        if node.function == "first":
            return _first(filled)
        gaps = _NO_GAPS
        for _, more in filled:
            gaps = gaps if more is _NO_GAPS else gaps | more
        return Call(node.function, tuple(argument for argument, _ in filled)), gaps

    def _fill_quantity(self, node: Quantity) -> tuple[Node, _Gaps]:
        if node.name in self.own.definitions:
            definition = self.own.definitions[node.name]
        elif text := self.architecture.quantities.get(node.name):
            definition = None if text == ABSENT else parse(text)
        else:
            raise FormulaError(f"there is no quantity called {node.name}")
        if definition is None:
            return node, _Gaps(absent=True)
        if isinstance(definition, Fault):
            return node, _Gaps(fault=definition.message)
        body, gaps = self._fill(definition)
        return Quantity(node.name, body), gaps

    def _fill_input(self, node: Input) -> tuple[Node, _Gaps]:
        if node == CLOCKS[1] and self._untimed:
            return node, _Gaps(unknown=(str(node),))
        if node.source == "launch":
            return node, _NO_GAPS
        if node.source in ("gpu", "measured"):
            return node, _Gaps(unknown=(str(node),)) if self.constant(node) is None else _NO_GAPS
        recorded = self.workload.counters if node.source == "counter" else self.channel_columns
        spelt = self.architecture.spell(node.name)
        for name in (spelt, node.name):
            if name in recorded:
                return Input(node.source, name), _NO_GAPS
        for name in (spelt, node.name):
            if self.read_zero(Input(node.source, name)):
                return Input(node.source, name), _Gaps(unmeasured=(name,))
        gaps = _Gaps(absent=True) if self.architecture.lacks(node.name) else _Gaps(uncollected=(spelt,))
        return Input(node.source, spelt), gaps

    def _raw_block(self) -> Block:
        about = "The counter as it was recorded: the mean per dispatch, whatever the normalisation."
        whole = [name for name in self.workload.counters if not CHANNEL_COLUMN.fullmatch(name)]
        totals = tuple(Metric(f"{RAW_BLOCK}.{n}", n, Input("counter", n), about=about) for n in sorted(whole))
        channels = tuple(
            Metric(f"{RAW_BLOCK}.{name}[]", f"{name}[]", Input("channel", name), about=about)
            for name in sorted(self.channel_columns)
        )
        tables = (
            MetricTable(f"{RAW_BLOCK}.1", "Counters", totals),
            MetricTable(f"{RAW_BLOCK}.2", "Counters by channel", channels),
        )
        return Block(RAW_BLOCK, "Raw Counters", "Raw counters", tuple(t for t in tables if t.metrics), ("counters",))
