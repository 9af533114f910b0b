"""SQL over made-up kinds of recording, whose tables say when they are computed."""

from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pytest

from tui.analysis.query import database as database_module
from tui.analysis.query.database import Database
from tui.analysis.query.engine import run_query
from tui.analysis.recording import RunFacts
from tui.core.errors import InputError
from tui.core.tables.table import Column, Table
from tui.data.origin import Origin
from tui.data.recording import Recording

NAME, TIME = Column("name", "Name", "kernel"), Column("sum_ns", "Total", unit="ns")
TABLES = {
    "first": {
        "kernels": {NAME: ["a", "b\udcff"], TIME: [1.5, None], Column("size", "", "integer"): [2**60 + 1, 2]},
        "shapes": {Column("dims", "", "list"): [[[1, 2]], []], Column("bytes", "", "integer", "Bytes"): [8, None]},
    },
    "second": {"kernels": {NAME: ["a"], TIME: [4], Column("arch", "", "text"): ["gfx942"]}},
}


@pytest.fixture
def computed():
    return []


@pytest.fixture
def database(computed):
    def analysis(recording):
        def make(name, column, values):
            computed.append(f"{recording.path}.{name}.{column.key}")
            return values

        declared = {"dispatches": {NAME: []}, "findings": {NAME: []}} | TABLES[recording.kind]
        tables = {
            name: Table(name, "", "", {c: partial(make, name, c, values) for c, values in columns.items()})
            for name, columns in declared.items()
        }
        return SimpleNamespace(recording=recording, tables=tables, facts=RunFacts("", None, None, Origin(), False, []))

    def run(jobs):
        return [work(*map(analysis, recordings)) for work, recordings in jobs]

    return Database([Recording(Path(kind), kind, None) for kind in TABLES], analysis, run)


def rows(database, sql):
    with run_query(database, sql) as query:
        return list(query.result().rows)


def test_a_table_has_the_columns_of_every_kind(database):
    assert rows(database, "SELECT recording, kind, kernel, sum_ns, size, arch FROM kernels") == [
        ("first", "first", "a", 1.5, 2**60 + 1, None),
        ("first", "first", "b\\udcff", None, 2, None),
        ("second", "second", "a", 4, None, "gfx942"),
    ]
    assert rows(database, "SELECT count(DISTINCT arch) FROM kernels GROUP BY kind ORDER BY kind") == [(0,), (1,)]
    assert rows(database, "SELECT dims[1][2], bytes FROM shapes") == [(2, 8), (None, None)]


@pytest.mark.parametrize(
    ("sql", "columns"),
    [
        ("SELECT 'kernels' AS shapes", []),
        ("SELECT BYTES FROM Shapes ORDER BY ALL", ["first.shapes.bytes"]),
        ("WITH t AS (SELECT bytes FROM shapes) SELECT * FROM t", ["first.shapes.bytes"]),
        ("SELECT * FROM (SELECT sum_ns FROM kernels)", ["first.kernels.sum_ns", "second.kernels.sum_ns"]),
    ],
)
def test_only_what_is_named_is_computed_and_only_once(sql, columns, database, computed):
    assert rows(database, sql) == rows(database, sql) and computed == columns


def test_columns_past_the_limit_are_not_kept(database, computed, monkeypatch):
    monkeypatch.setattr(database_module, "MAX_KEPT_BYTES", 0)
    assert rows(database, "SELECT bytes FROM shapes") == rows(database, "SELECT bytes FROM shapes")
    assert computed == ["first.shapes.bytes"] * 2


def test_a_misspelt_column_computes_nothing(database, computed):
    with pytest.raises(InputError, match="did you mean bytes"):
        rows(database, "SELECT dims, byts FROM shapes")
    assert computed == []


@pytest.mark.parametrize(
    ("sql", "first"),
    [
        ("SELECT #3 FROM shapes", 8),
        ("SELECT c FROM shapes s(a, b, c)", 8),
        ("SELECT s['bytes'] FROM shapes s", 8),
        ("SELECT (SELECT max(COLUMNS('byt.*')) FROM shapes)", 8),
        ("SELECT s.* EXCLUDE (recording, dims) FROM shapes s", 8),
        ("SELECT count(*) FROM shapes a NATURAL JOIN shapes b", 1),
        ("SELECT count(*) FROM (DESCRIBE shapes)", 3),
        ("SELECT second FROM (PIVOT kernels ON recording USING sum(sum_ns) GROUP BY name) ORDER BY name", 4),
    ],
)
def test_columns_that_are_used_without_a_name_are_there(sql, first, database):
    assert rows(database, sql)[0][0] == first


@pytest.mark.parametrize(
    ("sql", "units"),
    [
        ("SELECT sum(sum_ns), count(sum_ns), max(sum_ns) - min(sum_ns) FROM kernels", ["ns", "", "ns"]),
        ("SELECT sum_ns / 1e6 AS sum_ns, round(k.sum_ns) AS t FROM kernels k", ["", "ns"]),
        ("WITH t AS (SELECT bytes AS sum_ns FROM shapes) SELECT * FROM t", ["Bytes"]),
        ("SELECT sum_ns FROM (SELECT sum_ns * 2 AS sum_ns FROM kernels)", [""]),
        ("SELECT * REPLACE (bytes / 8 AS bytes) FROM shapes", ["", "", ""]),
        ("SELECT sum_ns FROM kernels UNION ALL SELECT bytes FROM shapes", [""]),
    ],
)
def test_a_unit_is_kept_only_where_it_still_holds(sql, units, database):
    with run_query(database, sql) as query:
        assert [column.unit for column in query.columns] == units
