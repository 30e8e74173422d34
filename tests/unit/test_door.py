"""Every function and estimator refuses the same bad entries, and names the place."""

import datetime
import importlib
import inspect
import pkgutil

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GroupKFold

import coursekit as ck

x = np.array([1.0, 2, 4, 3, 6, 5, 8, 7, 9, 10])
Y = np.array([0.0, 1, 0, 1, 1, 0, 1, 0, 0, 1])
X = np.column_stack([x, x**2 % 7])
ESTIMATORS = [name for name in ck.__all__ if name[0].isupper()]
CLASSIFIERS = [name for name in ESTIMATORS if hasattr(getattr(ck, name), "predict_proba")]


def entry(value):
    def spoil(data):
        data = np.array(data, dtype=object)
        data.flat[-1] = value
        return data

    return spoil


def masked(data):
    return np.ma.masked_equal(entry(-9999)(data).astype(float), -9999)


def nullable(data):
    return (pd.Series if np.ndim(data) == 1 else pd.DataFrame)(entry(None)(data), dtype="Float64")


def timed(unit):
    return lambda data: entry("NaT")(np.array(data, int)).astype(unit)


GAPS = {
    "masked": masked,
    "a list of masked parts": lambda data: list(masked(data)),
    "NaN": lambda data: entry(np.nan)(data).astype(float),
    "None": lambda data: entry(None)(data).tolist(),
    "pd.NA": entry(pd.NA),
    "nullable": nullable,
    "pd.NaT": entry(pd.NaT),
}
FAULTS = {name: (spoil, "a missing value") for name, spoil in GAPS.items()} | {
    "timedelta64": (timed("m8[ns]"), "a date or a time"),
    "datetime64": (timed("M8[ns]"), "a date or a time"),
    "one timedelta64": (entry(np.timedelta64(1, "ns")), "a date or a time"),
    "date": (entry(datetime.date(2020, 1, 1)), "a date or a time"),
    "complex": (lambda data: np.array(data) + 1j, "complex"),
    "text": (lambda data: entry("high")(data).tolist(), "text"),
}

# A sound value for each name of an argument. Those annotated as arrays are spoilt in turn.
SOUND = {
    **dict.fromkeys(["x", "values", "scores", "t", "r", "k", "g", "h", "sigma", "b", "rate"], x),
    **dict.fromkeys(["B", "hessian", "covariance"], np.eye(2)),
    **dict.fromkeys(["w", "w0", "lams"], np.ones(2)),
    **dict.fromkeys(["y", "predicted"], Y),
    **{"X": X, "points": X, "mu": x, "p": 3, "learning_rate": 0.01, "low": 0, "high": 9},
    **{"bins": 3, "N": 10, "fractions": [0.5, 0.5], "lam": 0.1},
    **{"f": lambda w: w @ w, "grad": lambda w: 2 * w, "hess": lambda w: 2 * np.eye(2)},
}
SPECIAL = {
    "log_multivariate_gaussian": {"mu": np.ones(2)},
    "weight_table": {"model": ck.LinearRegression().fit(X, Y)},
    "cross_validate": {"model": ck.LinearRegression()},
    "grid_search": {"model": ck.Ridge(), "grid": {"lam": [0, 1]}},
}
ANY_FLOAT = {"sigmoid", "softplus"}  # Like np.exp, they take inf, and pass NaN on.


def array_arguments():
    """Yield every array argument of every public function of the mathematics."""
    names = [m.name for m in pkgutil.iter_modules(ck.__path__) if not m.ispkg and m.name[0] != "_"]
    for name in [*names, "trees.splitting"]:
        module = importlib.import_module(f"coursekit.{name}")
        for title, function in inspect.getmembers(module, inspect.isfunction):
            if function.__module__ == module.__name__ and title[0] != "_":
                for argument, kind in function.__annotations__.items():
                    public = title in ck.__all__ and argument in ("X", "y")
                    if argument != "return" and (public or kind == np.typing.ArrayLike):
                        yield pytest.param(function, argument, id=f"{name}.{title}-{argument}")


def faults_missed(call, sound, faults=FAULTS):
    missed = {}
    for name, (spoil, cause) in faults.items():
        spoilt = spoil(sound)
        try:
            call(spoilt)
            missed[name] = "accepted"
        except (ValueError, TypeError, Warning) as error:
            if cause not in str(error) or not isinstance(error, ValueError):
                missed[name] = str(error)
    return missed


@pytest.mark.parametrize(("function", "argument"), list(array_arguments()))
def test_a_function_refuses_every_kind_of_bad_entry(function, argument):
    known = SOUND | SPECIAL.get(function.__name__, {})
    parameters = inspect.signature(function).parameters
    sound = {n: known[n] for n, p in parameters.items() if p.default is p.empty or n == argument}
    faults = dict(FAULTS)
    if function.__name__ in ANY_FLOAT:
        del faults["NaN"], faults["nullable"]
    missed = faults_missed(lambda bad: function(**sound | {argument: bad}), sound[argument], faults)
    assert missed == {}


@pytest.mark.parametrize("name", ESTIMATORS)
def test_an_estimator_refuses_every_kind_of_bad_feature(name):
    model = getattr(ck, name)().fit(X, Y)
    assert faults_missed(lambda bad: model.fit(bad, Y), X) == {}
    for method in ("predict", "predict_proba", "decision_function", "staged_predict"):
        if hasattr(model, method):
            assert faults_missed(lambda bad: list(getattr(model, method)(bad)), X) == {}  # noqa: B023


@pytest.mark.parametrize("name", ESTIMATORS)
def test_an_estimator_refuses_every_kind_of_bad_target(name):
    model = getattr(ck, name)()
    faults = {kind: FAULTS[kind] for kind in [*GAPS, "complex"]} if name in CLASSIFIERS else FAULTS
    assert faults_missed(lambda bad: model.fit(X, bad), Y, faults) == {}
    if "validation" in inspect.signature(model.fit).parameters:
        assert faults_missed(lambda bad: model.fit(X, Y, validation=(X, bad)), Y, faults) == {}
        assert faults_missed(lambda bad: model.fit(X, Y, validation=(bad, Y)), X) == {}


def fit_by(name):
    def fit(y, groups=None, **settings):
        model = getattr(ck, name)(**settings)
        return model.fit(X, y) if groups is None else model.fit(X, y, groups=groups)

    return fit


def validate(y, **more):
    return ck.cross_validate(ck.TreeClassifier(1), X, y, **more)


@pytest.mark.parametrize("call", [*map(fit_by, CLASSIFIERS), validate])
@pytest.mark.parametrize("gap", [None, np.nan, pd.NA])
@pytest.mark.parametrize("form", [list, pd.Series, pd.Categorical])
def test_a_missing_label_never_becomes_a_class(call, gap, form):
    with pytest.raises(ValueError, match=r"y\[9\] is .*a missing value.*09_project"):
        call(form(["no", "yes", "no"] * 3 + [gap]))


@pytest.mark.parametrize("call", [fit_by("RidgeCV"), fit_by("LassoCV"), validate])
def test_a_missing_group_never_becomes_a_group(call):
    faults = {kind: FAULTS[kind] for kind in GAPS} | {"NaT": (timed("M8[D]"), "a missing value")}
    assert faults_missed(lambda bad: call(Y, groups=bad, cv=GroupKFold(2)), x, faults) == {}


def test_a_missing_duration_does_not_become_a_slope():
    y = pd.to_timedelta([1, 2, 3, None], unit="s")
    with pytest.raises(ValueError, match=r"y\[0\] is a date or a time"):
        ck.LinearRegression().fit([[1], [2], [3], [4]], y)


def test_a_masked_reading_does_not_enter_the_mean():
    values = np.ma.masked_equal([4.0, 6, -9999, 5, 9], -9999)
    with pytest.raises(ValueError, match=r"values\[2\] is masked"):
        ck.moments(values)
    assert ck.moments(values.compressed()).mean == 6
