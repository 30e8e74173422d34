import numpy as np
import pytest

import coursekit as ck

X, Y = np.arange(20.0).reshape(10, 2), np.arange(10.0)


@pytest.mark.parametrize("path", [ck.ridge_path, ck.lasso_path])
def test_a_path_too_large_to_hold_is_refused(path):
    with pytest.raises(MemoryError, match="1,000,000 values of λ on 1,000,000 features .* GB"):
        path(np.ones((2, 10**6)), [0, 1], np.ones(10**6))


def test_a_grid_too_large_to_list_is_refused():
    grid = dict.fromkeys(["n_estimators", "max_depth", "lam", "gamma"], range(1, 1001))
    with pytest.raises(MemoryError, match="1,000,000,000,000 candidates"):
        ck.grid_search(ck.BoostedRegressor(), grid, X, Y)


@pytest.mark.parametrize("kind", [ck.BoostedRegressor, ck.BaggedRegressor])
def test_too_many_trees_to_hold_are_refused(kind):
    with pytest.raises(MemoryError, match="n_estimators"):
        kind(n_estimators=10**12).fit(X, Y)
