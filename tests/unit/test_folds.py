import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import GroupKFold, TimeSeriesSplit

from coursekit.folds import deal, hold_out, make_splits


@pytest.mark.parametrize(
    ("fractions", "sizes"), [((0.6, 0.2, 0.2), [600, 200, 200]), ((0.7, 0.2, 0.1), [700, 200, 100])]
)
def test_sizes_of_a_double_hold_out(fractions, sizes):
    parts = hold_out(1000, fractions)
    assert [len(part) for part in parts] == sizes
    assert sorted(np.concatenate(parts)) == list(range(1000))
    assert parts[0].max() > 900


@given(st.lists(st.sampled_from("abc"), min_size=6, max_size=40), st.integers(2, 6))
def test_folds_share_out_the_rows_and_each_class_evenly(labels, k):
    folds = deal(len(labels), k, classes=labels)
    assert sorted(np.concatenate(folds)) == list(range(len(labels)))
    assert np.ptp([len(rows) for rows in folds]) <= 1
    for label in "abc":
        assert np.ptp([sum(labels[i] == label for i in rows) for rows in folds]) <= 1


def test_the_seed_decides_the_shuffle():
    assert np.array_equal(deal(30, 3), deal(30, 3))
    assert not np.array_equal(deal(30, 3), deal(30, 3, random_state=1))


def test_splitters_keep_groups_together_and_the_future_out():
    rows, groups = np.arange(12), np.arange(12) // 3
    for split in make_splits(GroupKFold(4), rows, rows, groups):
        assert not set(groups[split.train]) & set(groups[split.validation])
    for split in make_splits(TimeSeriesSplit(3), rows, rows):
        assert split.train.max() < split.validation.min()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cv": 5}, "5 folds from 4 samples"),
        ({"cv": 1}, "2 or more"),
        ({"cv": 2.5}, "whole number"),
        ({"cv": "5"}, "whole number"),
        ({"cv": []}, "no splits"),
        ({"cv": [([0, 1], [])]}, "at least one"),
        ({"cv": [([0, 1], [9])]}, "below 4"),
        ({"cv": [([0, 1], [1, 2])]}, "Keep them apart"),
        ({"cv": 2, "groups": [0, 0, 1, 1]}, "GroupKFold"),
    ],
)
def test_bad_folds_are_explained(options, message):
    with pytest.raises(ValueError, match=message):
        make_splits(X=np.zeros((4, 1)), y=np.zeros(4), **options)


@pytest.mark.parametrize(
    ("N", "fractions", "message"),
    [(10, [60, 40], "add up to 1"), (10, [1.2, -0.2], "positive"), (2, [0.6, 0.2, 0.2], "empty")],
)
def test_bad_fractions_are_explained(N, fractions, message):
    with pytest.raises(ValueError, match=message):
        hold_out(N, fractions)
