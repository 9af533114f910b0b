import numpy as np
import pytest

from tui.core.arrays import GrowingColumns, members_of, numbered, places_in, positions


@pytest.mark.parametrize(("count", "below"), [(0, 1), (1, 1), (500, 7), (500, 3000), (500, 1 << 50)])
def test_values_are_numbered_in_their_order(count, below):
    values = np.random.default_rng(0).integers(below, size=count)
    distinct, expected = np.unique(values, return_inverse=True)
    examples, numbers = numbered(values)
    assert (values[examples].tolist(), numbers.tolist()) == (distinct.tolist(), expected.tolist())


@pytest.mark.parametrize(("count", "groups"), [(0, 3), (1, 1), (500, 7), (500, 256), (500, 70_000)])
def test_members_of_a_group_stay_in_order_across_pieces(monkeypatch, count, groups):
    monkeypatch.setattr("tui.core.arrays.PIECE", 64)
    group = np.random.default_rng(0).integers(groups, size=count)
    expected = [[] for _ in range(groups)]
    for position, number in enumerate(group.tolist()):
        expected[number].append(position)
    assert [members.tolist() for members in members_of(group, groups)] == expected


def test_narrow_positions_are_searched_with_any_integers():
    kept = positions(np.array([False, True, True, False, True]))
    assert (kept.tolist(), kept.dtype) == ([1, 2, 4], np.int32)
    assert places_in(kept, np.array([-1, 2, 5])).tolist() == [0, 1, 3]
    assert places_in(kept, 2, "right") == 2


def test_growing_columns_keep_their_types_and_are_taken_once():
    columns = GrowingColumns(small=np.int8, large=np.int64)
    columns.add(([1, 2], 2**40), 2)
    columns.add((3, [5]), 1)
    columns["small"][0] = 9
    small, large = columns.take().values()
    assert (small.dtype, small.tolist(), large.tolist()) == (np.int8, [9, 2, 3], [2**40, 2**40, 5])
    assert len(columns["small"]) == 0
