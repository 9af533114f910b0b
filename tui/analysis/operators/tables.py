"""GPU time by category, by operator and by module."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

import numpy as np

from tui.analysis.operators.callers import uses_ranges
from tui.analysis.operators.module_tree import Node, class_tree, costliest, instance_tree
from tui.analysis.operators.origin import has_modules, has_operators, operator_notes
from tui.analysis.operators.totals import Owned, Total, by_category, by_operator, class_of, launched, owned
from tui.analysis.timeline.scope import Scope
from tui.analysis.timeline.tables.block import Block
from tui.core.arrays import Floats
from tui.core.document import PrintOptions, Section
from tui.core.tables.printing import table_section
from tui.core.tables.table import Column, Table, TableSpec
from tui.data.timeline.model import NONE

R = TypeVar("R")

_TREE_ROWS_PER_ROW = 2  # a tree needs room for the parents of its costliest modules


class ModuleOperator(NamedTuple):
    module: str
    operator: str
    work: Owned

    @property
    def inside(self) -> Owned:
        """Without the backward work that is credited to the module. Not kept, since it can be most of the work."""
        return self.work.where(self.work.attribution.by.inside_module[self.work.rows])


def by_module_and_operator(scope: Scope) -> list[ModuleOperator]:
    work = scope.once(owned)
    attribution = work.attribution

    def key(module: int, operator: int) -> tuple[str, str] | None:
        return None if module == NONE else (class_of(attribution.module_name(module)), attribution.text(operator))

    totals = work.by([attribution.by.module, attribution.operator], key)
    return [ModuleOperator(*total.key, total.work) for total in totals]


_SHARE: Column[Any] = Column("pct", "Share", unit="%", alias="share", need=85, bar=True, get=lambda _: None)
_TIMES: list[Column[Total[str]]] = [
    Column("count", "Calls", "integer", about="Those that launched work", alias="calls", need=70,
           get=lambda t: t.work.count),
    Column("gpu_ns", "GPU time", "integer", "ns", "For each call, the time during which its own work ran",
           alias="time", need=95, get=lambda t: t.work.gpu_ns),
    _SHARE,
    Column("backward_ns", "Backward", "integer", "ns", "The part of the GPU time in the backward pass",
           alias="backward", need=40, sparse=True, get=lambda t: t.work.backward_ns),
    Column("gpu_events", "GPU events", "integer", alias="events", need=20, get=lambda t: len(t.work.rows)),
]  # fmt: skip
_CATEGORIES = TableSpec[Total[str]]("categories", "Categories", "A category of GPU work, such as GEMM or attention.", [
    Column("name", "Category", "text", need=100, get=lambda t: t.key), *_TIMES,
])  # fmt: skip
_OPERATORS = TableSpec[Total[str]]("operators", "Operators", "An operator or a range, with the work it launched.", [
    Column("name", "Operator", "text", need=100, get=lambda t: t.key),
    Column("category", "Category", "text", about="The one with the most time", need=60, role="muted",
           get=lambda t: t.work.category),
    *_TIMES,
    Column("mean_ns", "Mean", unit="ns", alias="mean", need=30, get=lambda t: t.work.gpu_ns / t.work.count),
])  # fmt: skip
_MODULES = TableSpec[ModuleOperator]("modules", "Operators by module", "An operator in a class of modules.", [
    Column("module", "Module", "text", about="The class of the innermost module", need=100),
    Column("operator", "Operator", "text", need=100),
    Column("count", "Calls", "integer", about="Those inside the module", alias="calls", need=0,
           get=lambda m: m.inside.count),
    Column("gpu_ns", "Inside", "integer", "ns", "Of the calls inside the module", need=0,
           get=lambda m: m.inside.gpu_ns),
    Column("total_count", "Calls", "integer", about="With the backward calls that the module caused", need=60,
           get=lambda m: m.work.count),
    Column("total_ns", "GPU time", "integer", "ns", "With the backward work that the module caused", alias="time",
           need=95, get=lambda m: m.work.gpu_ns),
    _SHARE,
    Column("backward_ns", "Backward", "integer", "ns", alias="backward", need=40, sparse=True,
           get=lambda m: m.work.backward_ns),
])  # fmt: skip
_TREE = TableSpec[Node]("module_tree", "Modules", "A module or a range, with the work of all inside it.", [
    Column("name", "Module", "text", need=100, get=lambda n: n.path[-1]),
    Column("path", "Path", "text", about="From the outermost module, joined by /", need=0,
           get=lambda n: "/".join(n.path)),
    Column("depth", "Depth", "integer", need=0, get=lambda n: len(n.path) - 1),
    Column("gpu_ns", "GPU time", "integer", "ns", "Forward and backward", alias="time", need=95),
    _SHARE,
    Column("forward_ns", "Forward", "integer", "ns", alias="forward", need=70, sparse=True,
           get=lambda n: n.gpu_ns - n.backward_ns),
    Column("backward_ns", "Backward", "integer", "ns", "Caused by its forward operators", alias="backward", need=70,
           sparse=True),
    Column("own_ns", "Own", "integer", "ns", "Without the modules inside it", alias="own", need=40, sparse=True),
])  # fmt: skip
SPECS: tuple[TableSpec[Any], ...] = (_CATEGORIES, _TREE, _MODULES, _OPERATORS)


def _table(
    spec: TableSpec[R], scope: Scope, rows: Callable[[Scope], Sequence[R]], whole: Callable[[Scope], Owned] = owned
) -> Table:
    table = spec.of_rows(lambda: scope.once(rows) if has_operators(scope) else [])

    def shares() -> Floats:
        times = table.numbers("total_ns" if "total_ns" in table else "gpu_ns")
        whole_ns = scope.once(whole).gpu_ns if len(times) else 0
        return np.asarray(100.0 * times / (whole_ns or np.nan))

    return table.with_columns({_SHARE: shares})


def named_for(scope: Scope, table: Table) -> Table:
    """For people: a program without PyTorch has ranges, and an inference run has no passes to tell apart."""
    if "forward_ns" in table and not table.numbers("backward_ns").any():
        table = table.without("forward_ns")
    if not uses_ranges(scope.index.timeline):
        return table
    renamed = table.with_columns({replace(table.column("name"), title="Range"): lambda: table.values("name")})
    return replace(renamed, title="Nested ranges" if "depth" in table else "Ranges")


def tree_table(scope: Scope, tree: Callable[[Scope], Sequence[Node]]) -> Table:
    return _table(_TREE, scope, tree)


def node_label(node: Node) -> str:
    return node.path[-1] + f" ×{node.instances:,}" * (node.instances > 1)


def _operators_section(table: Table, scope: Scope, options: PrintOptions, max_rows: int | None) -> Section:
    if not len(table):
        return table_section(table, options)
    return table_section(named_for(scope, table), options, max_rows, operator_notes(scope))


def _module_section(table: Table, scope: Scope, options: PrintOptions, max_rows: int | None) -> Section:
    """An empty one says which option of the profiler would fill it."""
    return table_section(table, options, max_rows, [] if len(table) else operator_notes(scope))


def _tree_section(table: Table, scope: Scope, options: PrintOptions, max_rows: int | None) -> Section:
    """The short form merges siblings of one class."""
    if not len(table):
        return _module_section(table, scope, options, max_rows)
    tree = instance_tree if max_rows is None else class_tree
    nodes = scope.once(tree)
    shown = costliest(nodes, len(nodes) if max_rows is None else _TREE_ROWS_PER_ROW * max_rows)
    table = tree_table(scope, tree)
    labels = ["· " * (len(node.path) - 1) + node_label(node) for node in nodes]
    table = named_for(scope, table.with_columns({table.column("name"): lambda: labels}))
    more = ["--block module_tree lists every module."] * (len(shown) < len(scope.once(instance_tree)))
    return table_section(table.take(np.array(shown)), options, notes=more)


def _has_pytorch_modules(scope: Scope) -> bool:
    return has_modules(scope) and not uses_ranges(scope.index.timeline)


CATEGORIES = Block(
    "categories", lambda scope: _table(_CATEGORIES, scope, by_category, launched), by_default=has_operators
)
OPERATORS = Block(
    "operators",
    lambda scope: _table(_OPERATORS, scope, by_operator),
    section=_operators_section,
    by_default=has_operators,
)
MODULE_TREE = Block(
    "module_tree", lambda scope: tree_table(scope, instance_tree), section=_tree_section, by_default=has_modules
)
MODULES = Block(
    "modules",
    lambda scope: _table(_MODULES, scope, by_module_and_operator),
    section=_module_section,
    by_default=_has_pytorch_modules,
)
