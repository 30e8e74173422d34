"""How sure a fit is of its weights: the more sharply the log-likelihood curves, the surer."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import ndtri, stdtrit

from coursekit import least_squares, logistic_fit
from coursekit._checks.arrays import Matrix, Vector, as_data, as_labels
from coursekit._numerics.factors import column_lengths, triangle
from coursekit.logistic import sigmoid

OTHER_DATA = "The model was not fitted to these data with these settings. Fit it to X and y first."


def standard_errors(X: Matrix, curvatures: Vector, fit_intercept: bool = True) -> Vector:
    """Return the square roots of the diagonal of H⁻¹, for H = Σ c_i x_i x_i', intercept first.

    H is the Hessian of minus the log-likelihood. Sample i has the curvature c_i = 1/σ² in linear
    regression, and c_i = p_i (1 − p_i) in logistic regression. X has no column of ones.

    >>> standard_errors(np.array([[-1.0], [-1], [1], [1]]), np.full(4, 1 / 3**2))
    array([1.5, 1.5])
    """
    # About this centre, the height of the fit is independent of its slopes, and has variance 1/Σc.
    centre = np.average(X, axis=0, weights=curvatures) * fit_intercept
    R = triangle([np.sqrt(curvatures)[:, None] * (X - centre)])  # QR gives the slopes' H = R'R.
    root = np.linalg.inv(R)  # So their covariance is H⁻¹ = root root'.
    slopes = column_lengths(np.asarray(root.T, float))
    intercept = np.sqrt(1 / curvatures.sum() + np.sum((centre @ root) ** 2))
    return np.append(intercept, slopes) if fit_intercept else slopes


def weight_table(model: Any, X: ArrayLike, y: ArrayLike) -> pd.DataFrame:
    """Return each `weight` with its `standard_error` and its 95% interval, from `low` to `high`.

    `model` is an unpenalised linear or two-class logistic fit to X and y, or a pipeline that ends
    in one. The intercept comes first, if it was fitted. The intervals use Student's t for a linear
    fit and the Gaussian for a logistic one. They assume independent samples and the right model.

    >>> from coursekit import LinearRegression
    >>> X, y = [[0], [1], [2], [3]], [1, 3, 4, 8]
    >>> weight_table(LinearRegression().fit(X, y), X, y).round(2)
               weight  standard_error   low  high
    intercept     0.7            0.79 -2.72  4.12
    x0            2.2            0.42  0.37  4.03
    """
    model, X, names = _unpenalised(model, X)
    logistic, with_intercept = hasattr(model, "classes_"), bool(model.fit_intercept)
    X, y = as_data(X, as_labels(y, "y") == model.classes_[1] if logistic else y)
    refit = _refit(model, X, y, names)
    w = np.append(model.intercept_, model.coef_)
    if logistic:
        scores = X @ w[1:] + w[0]
        errors = standard_errors(X, sigmoid(scores) * sigmoid(-scores), with_intercept)
        noise, reach = 1.0, ndtri(0.975)
    else:
        errors = standard_errors(X, np.ones(len(X)), with_intercept)  # They grow in step with σ.
        noise, freedom = _noise(X, y, w[1:], with_intercept)
        reach = stdtrit(freedom, 0.975)
    rows = slice(0 if with_intercept else 1, None)
    if (np.abs(w - refit)[rows] > (1e-4 * noise + 1e-12 * np.abs(y).max()) * errors).any():
        raise ValueError(OTHER_DATA)
    w, errors = w[rows], noise * errors
    table = pd.DataFrame({"weight": w, "standard_error": errors}, ["intercept", *names][rows])
    return table.assign(low=w - reach * errors, high=w + reach * errors)


def _noise(X: Matrix, y: Vector, slopes: Vector, fit_intercept: bool) -> tuple[float, int]:
    """Return the estimate of σ, and its degrees of freedom: the samples less the weights."""
    freedom = len(X) - len(slopes) - fit_intercept
    if freedom < 1:
        raise ValueError(
            f"With {len(X)} samples and as many weights, no degrees of freedom are left to "
            "measure the noise. Use more samples or fewer features."
        )
    residuals = (X - fit_intercept * X[0]) @ slopes - (y - fit_intercept * y[0])
    residuals -= fit_intercept * residuals.mean()  # The intercept, with no large term to cancel.
    return column_lengths(residuals[:, None])[0] / freedom**0.5, freedom


def _unpenalised(model: Any, X: Any) -> tuple[Any, Matrix, list[str]]:
    """Return the last step of a model, with its features and their names, or refuse the model."""
    from coursekit._checks.estimator import LinearModel, last_step
    from coursekit.estimators import LogisticRegression

    model, features, names = last_step(model, X)
    if not isinstance(model, LinearModel | LogisticRegression):
        reason = "Fit ck.LinearRegression or ck.LogisticRegression."
    elif lam := getattr(model, "lam_", getattr(model, "lam", 0)):
        reason = f"A penalty (λ = {lam:g}) biases the weights towards 0. Refit with lam=0."
    elif getattr(model, "p", 2) != 2:
        reason = f"The formula is for least squares, not p = {model.p:g}. Bootstrap the fit."
    elif len(getattr(model, "classes_", ())) > 2:
        reason = "The formula is for two classes. Fit one class against the rest."
    else:
        return model, features, names
    raise ValueError(f"There is no weight table for this {type(model).__name__}. {reason}")


def _refit(model: Any, X: Matrix, y: Vector, names: list[str]) -> Vector:
    """Return the best weights for these data, refusing data that do not determine them."""
    if len(X) != model.n_samples_fit_:
        raise ValueError(OTHER_DATA)
    try:
        if hasattr(model, "classes_"):
            w, _, dependent = logistic_fit.solve(X, y, 0, model.fit_intercept)
        else:
            w, _, dependent = least_squares.solve(X, y, model.fit_intercept)
    except ValueError as error:
        raise ValueError(OTHER_DATA) from error
    if dependent:
        raise ValueError(
            f"The columns {[names[j] for j in dependent]} are constant or linearly dependent, so "
            "the fit is rank-deficient and their weights are not determined. Drop one, and refit."
        )
    return w
