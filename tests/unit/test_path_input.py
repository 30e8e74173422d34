import numpy as np
import pytest

import coursekit as ck


@pytest.mark.parametrize("path", [ck.ridge_path, ck.lasso_path])
@pytest.mark.parametrize(
    ("X", "lams", "message"),
    [
        ([[0], [1]], [1, -2], "zero or positive, not -2"),
        ([[0], [1]], [], "lams is empty"),
        ([[0], [1]], [np.nan], "NaN"),
        ([[0], [1]], [[1, 2]], "flat list"),
        ([[0], [np.nan]], [1], r"X\[1, 0\] is NaN"),
        ([[0], [1], [2]], [1], "3 rows but y has 2"),
        ([[0], [1e200]], [1], "Rescale"),
        ([[0], [1e-200]], [1], "Rescale"),
    ],
)
def test_bad_input_is_explained(path, X, lams, message):
    with pytest.raises(ValueError, match=message):
        path(X, [1, 2], lams)
