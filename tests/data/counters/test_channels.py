import random

import numpy as np
import pytest

from tui.core.errors import InputError
from tui.data.counters.channels import ChannelTable
from tui.data.counters.scan import plain_cells as reader
from tui.data.counters.scan.plain_cells import plain_cells


def matrix_of(cells, width):
    matrix = np.zeros((len(cells.starts) - 1, width))
    matrix[np.repeat(np.arange(len(matrix)), np.diff(cells.starts)), cells.columns] = cells.values
    return matrix


@pytest.mark.parametrize("seed", range(40))
def test_plain_cells_are_the_numbers_that_were_written(seed, monkeypatch):
    monkeypatch.setattr(reader, "_PIECE_BYTES", 60)
    pick = random.Random(seed)
    separator, ending, decimals = pick.choice(",;\t"), pick.choice(["\n", "\r\n"]), pick.choice(["", ".0"])
    places = pick.sample(range(8), 5)

    def cell(place):
        if place not in places:
            return pick.choice(["0", "", "1.5", "name", '"f<0, 0>(a;0;b)"', '""'])
        return pick.choice(["", *["0" + decimals] * 4, *[f"{pick.randrange(10 ** pick.randint(1, 15))}{decimals}"] * 3])

    rows = [[cell(place) for place in range(8)] for _ in range(12)]
    text = ending.join(map(separator.join, rows)) + pick.choice([ending, ""])
    cells = plain_cells(text.encode(), separator, 8, places, ".")
    np.testing.assert_array_equal(matrix_of(cells, 5), [[float(row[at] or "nan") for at in places] for row in rows])


@pytest.mark.parametrize(
    "line",
    ["k,1", "k,1,2,3", "k,1\nk,1,2,3", "", "k,-1,2", "k,1.5,2", "k,1e3,2", "k, 1,2", "k,.0,2", 'k,"1",2', 'k",1,2',
     '"k\n",1,2', "k,1234567890123456,2", "k,x23456789,2", "k,1,2\rk,1,2"],
)  # fmt: skip
def test_anything_else_is_left_to_the_csv_parser(line):
    assert plain_cells(f"k,0,0\n{line}\nk,0,1\n".encode(), ",", 3, [1, 2], ".") is None


@pytest.mark.parametrize("memory", [0, 40, 1000])
def test_sums_leave_out_a_channel_that_no_chosen_dispatch_recorded(monkeypatch, memory):
    monkeypatch.setattr("tui.data.counters.channels._MEMORY_BYTES", memory)
    monkeypatch.setattr("tui.data.counters.channels._CELLS_IN_A_PART", 6)
    columns = {"A[0]": [0, 2**40, 3], "B[0]": [0.5, -1, np.nan], "A[1]": [np.nan, 7, 0]}
    table = ChannelTable.of_columns({name: np.array(values, float) for name, values in columns.items()}, 3)
    for name, values in columns.items():
        np.testing.assert_array_equal(table.column(name), values)
    both, first, last = (table.add_up(np.array(rows)) for rows in ([0, 2], [0], [2]))
    np.testing.assert_array_equal(both.means, [1.5, 0.5, 0])
    np.testing.assert_array_equal([both.totals["A"], both.totals["B"]], [[np.nan, 3], [0.5, np.nan]])
    assert first.totals["A"].tolist() == [0] and first.channels == {"A": 1, "B": 1}
    assert np.isnan(last.totals["B"]).all() and last.channels == {"A": 2, "B": 0}


def test_values_past_the_budget_need_a_temporary_folder(monkeypatch, tmp_path):
    monkeypatch.setattr("tui.data.counters.channels._MEMORY_BYTES", 0)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    assert ChannelTable.of_columns({"A[0]": np.ones(2)}, 2).column("A[0]").tolist() == [1, 1]
    assert not list(tmp_path.iterdir())
    tmp_path.rmdir()
    with pytest.raises(InputError, match="set TMPDIR"):
        ChannelTable.of_columns({"A[0]": np.ones(2)}, 2)
