"""Slips that would give a plausible wrong answer get the right one, or a refusal."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import get_scorer, mean_squared_error
from sklearn.model_selection import KFold

import coursekit as ck
from coursekit import folds
from coursekit.likelihood import log_poisson

X = np.random.default_rng(0).normal(size=(30, 2))
y = X @ [1, 2]


@pytest.mark.parametrize("loss", [get_scorer("r2"), get_scorer("neg_log_loss"), mean_squared_error])
def test_a_scorer_cannot_make_the_worst_model_win(loss):
    with pytest.raises(TypeError, match="lower being better"):
        ck.grid_search(ck.Ridge(), {"lam": [0, 100]}, X, y, loss=loss)


@pytest.mark.parametrize("column", [y[:, None], pd.DataFrame({"y": y})])
def test_a_column_of_targets_does_not_broadcast_in_a_loss(column):
    def loss(model, X, y):
        return np.mean((model.predict(X) - y) ** 2)

    table = ck.cross_validate(ck.Ridge(), X, column, loss=loss)
    assert np.allclose(table, ck.cross_validate(ck.Ridge(), X, y))


@pytest.mark.filterwarnings("ignore:The groups parameter is ignored")
def test_a_splitter_that_parts_a_group_is_refused():
    groups = np.arange(30) % 5
    with pytest.raises(ValueError, match="one group on both sides"):
        ck.cross_validate(ck.Ridge(), X, y, cv=KFold(3), groups=groups)
    with pytest.raises(ValueError, match="one group on both sides"):
        ck.RidgeCV(cv=KFold(3)).fit(X, y, groups)


@pytest.mark.parametrize("count", [4, 20])
def test_folds_need_one_class_for_each_row(count):
    with pytest.raises(ValueError, match="one label a sample"):
        folds.deal(10, 3, classes=np.arange(count) % 2)


@pytest.mark.parametrize("divide", [folds.hold_out, lambda N: folds.deal(N, 3)])
def test_the_data_are_not_taken_for_their_number_of_rows(divide):
    with pytest.raises(ValueError, match="the number of rows"):
        divide(y)


def test_a_column_of_rates_does_not_broadcast():
    with pytest.raises(ValueError, match="Flatten both"):
        log_poisson([1, 2, 3], [[1], [2], [3]])
