import numpy as np
import pytest
from numpy.testing import assert_allclose

from coursekit._numerics.condensed import condense, union


@pytest.mark.parametrize("twins", [False, True])
@pytest.mark.parametrize("N", [4, 50, 3000])
def test_a_stand_in_gives_every_model_the_same_error(N, twins):
    rng = np.random.default_rng(0)
    X, y, path = rng.normal(9, size=(N, 5)), rng.normal(size=N), rng.normal(size=(7, 6))
    if twins:
        X[:, 1] = X[:, 0]
    whole = condense(X, y)
    joined = union([condense(X[k::3], y[k::3], whole.origin) for k in range(3)])
    for data in (whole, joined):
        assert len(data.R) <= 7
        errors = np.mean((path[:, :1] + path[:, 1:] @ X.T - y) ** 2, axis=1)
        assert_allclose(data.mse(path), errors, rtol=1e-11)
        A, z, means, _ = data.centred(fit_intercept=True)
        assert_allclose(means, np.append(X.mean(axis=0), y.mean()), rtol=1e-11)
        assert np.sum((A @ path[0, 1:] - z) ** 2) / 2 == pytest.approx(np.var(X @ path[0, 1:] - y))
