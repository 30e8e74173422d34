import numpy as np
import pytest
from scipy.optimize import rosen, rosen_der

import coursekit as ck


@pytest.mark.parametrize("scale", [1e-20, 1, 1e20])
@pytest.mark.parametrize("w", [[0.3, -1.2, 2], [0, 0, 0.5], [300, -200, 1e3]])
def test_a_right_gradient_passes_and_a_slightly_wrong_one_is_located(scale, w):
    assert ck.check_gradient(lambda w: scale * rosen(w), lambda w: scale * rosen_der(w), w)
    check = ck.check_gradient(
        lambda w: scale * rosen(w), lambda w: scale * rosen_der(w) * [1, 1, 1.001], w
    )
    assert not check
    assert check.wrong == [2]
    assert "Component 2" in repr(check)


def test_a_sharply_curved_function_raises_no_false_alarm():
    assert ck.check_gradient(lambda w: np.exp(1e5 * w[0]), lambda w: 1e5 * np.exp(1e5 * w), [1e-5])


def test_a_check_that_proves_little_says_so():
    check = ck.check_gradient(lambda w: 1e15 + w @ w, lambda w: 7 * w, [1, 2])
    assert "too little" in repr(check)


def test_nan_from_the_gradient_is_wrong():
    assert ck.check_gradient(rosen, lambda w: [np.nan, 0], [1, 1]).wrong == [0]


def test_bad_functions_get_their_own_error():
    with pytest.raises(ValueError, match=r"shape \(2, 1\)"):
        ck.check_gradient(rosen, lambda w: rosen_der(w)[:, None], [0, 1])
    with pytest.raises(ValueError, match="not finite"):
        ck.check_gradient(lambda w: np.nan, rosen_der, [0, 1])
