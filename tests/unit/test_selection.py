import subprocess
import sys
import threading

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from numpy.testing import assert_allclose
from sklearn import model_selection
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

import coursekit as ck
from coursekit import folds, selection

RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.normal(size=(30, 12)) ** 3, RNG.permutation(30) + 5, list("abcdefghijkl"))
Y = X["a"] + RNG.normal(0, 3, 30)
PIPELINE = make_pipeline(StandardScaler(), ck.Ridge())
SCORING = {"scoring": "neg_mean_squared_error", "return_train_score": True}


def test_five_folds_of_a_line():
    x, y = np.arange(10)[:, None], [1, 3, 4, 8, 9, 10, 14, 15, 16, 20]
    errors = ck.cross_validate(ck.Ridge(0), x, y, cv=model_selection.KFold(5))["validation"]
    expected = [0.128826530612, 0.977237654321, 0.662421921475, 0.605420524691, 1.009637188209]
    assert_allclose(errors, expected, rtol=1e-9)
    assert_allclose([errors.mean(), errors.std()], [0.676708763861704, 0.355886224149869])


def test_sorted_classes_are_stratified_by_default():
    x = np.add.outer([0, 10, 20], [1, 2, 3, 4]).reshape(-1, 1)
    table = ck.cross_validate(DecisionTreeClassifier(), x, np.repeat(list("abc"), 4), cv=3)
    assert table["validation"].tolist() == [0, 0, 0]


def test_preprocessing_is_refitted_in_each_fold_and_the_model_is_left_alone():
    options = {"cv": model_selection.GroupKFold(3), "groups": np.arange(30) // 5}
    table = ck.cross_validate(PIPELINE, X, Y, **options)
    peer = model_selection.cross_validate(PIPELINE, X, Y, **options, **SCORING)
    assert_allclose(table, -np.column_stack([peer["train_score"], peer["test_score"]]))
    assert not hasattr(PIPELINE[0], "mean_")


def test_a_column_of_targets_does_not_broadcast():
    assert selection.squared_error(ck.Ridge(0).fit(X, X["a"]), X, X[["a"]]) < 1e-20


def test_a_search_agrees_with_scikit_learn():
    grid, cv = {"ridge__lam": np.array([1e-3, 1, 1e3])}, model_selection.KFold(3)
    found = ck.grid_search(PIPELINE, grid, X, Y, cv)
    peer = model_selection.GridSearchCV(PIPELINE, grid, cv=cv, **SCORING).fit(X, Y)
    assert found.best == peer.best_params_ and not found.notes
    assert_allclose(found.table["validation"], -peer.cv_results_["mean_test_score"])
    assert_allclose(found.table["sd"], peer.cv_results_["std_test_score"] * np.sqrt(3 / 2))
    assert_allclose(found.folds.T, [-peer.cv_results_[f"split{k}_test_score"] for k in range(3)])
    assert_allclose(found.model.predict(X), peer.predict(X))


def test_nine_candidates_cost_45_fits_and_an_edge_is_pointed_out():
    class Counted(ck.Ridge):
        sizes = []

        def __init__(self, alpha=0, lam=0):
            self.alpha, self.lam, self.fit_intercept = alpha, lam, True

        def fit(self, X, y):
            self.sizes.append(len(y))
            return self

    grid = {"alpha": [0.001, 0.01, 0.1], "lam": [0.0001, 0.001, 0.01]}
    with pytest.warns(selection.EdgeWarning, match="alpha, 0.1, is the largest"):
        found = ck.grid_search(
            Counted(), grid, X, Y, loss=lambda m, *_: abs(m.lam - 1e-3) - m.alpha
        )
    assert Counted.sizes == [24] * 45 + [30]
    assert len(found.notes) == 1 and found.notes[0] in repr(found)


def test_the_printed_table_tells_small_settings_apart():
    x = np.arange(20.0)[:, None]
    found = ck.grid_search(ck.Ridge(), {"lam": [0, 1.2e-4, 1.4e-4, 0.1]}, x, x[:, 0])
    assert "0.00012" in repr(found) and "0.00014" in repr(found)


def test_the_printed_table_is_true_of_close_settings_close_losses_and_none():
    grid = {"ccp_alpha": [0, 0.123451, 0.123452], "max_depth": [None, 2]}
    tree, labels = DecisionTreeClassifier(), Y > 0
    lines = repr(ck.grid_search(tree, grid, X, labels, 2, lambda m, *_: 1)).splitlines()
    assert [line.split()[:2] for line in lines[4:6]] == [["0.123451", "2"], ["0.123452", "None"]]
    found = ck.grid_search(ck.Ridge(), {"lam": [0, 1]}, X, Y, 2, lambda m, *_: 3000.1 + m.lam / 100)
    assert "3000.11" in repr(found)


def test_both_procedures_run_the_code_of_the_lecture(executed):
    for job in [
        lambda: ck.cross_validate(PIPELINE, X, Y),
        lambda: ck.grid_search(ck.Ridge(), {"lam": [1]}, X, Y),
    ]:
        seen = executed(job)
        assert folds.deal in seen and selection.one_run in seen


def test_a_missing_label_or_group_is_refused():
    labels, tree = ["a", "b"] * 14 + ["a", np.nan], DecisionTreeClassifier()
    with pytest.raises(ValueError, match=r"y\[29\].*missing"):
        ck.cross_validate(tree, X, labels)
    groups = np.ma.masked_equal(np.arange(30) // 5, 5)
    with pytest.raises(ValueError, match=r"groups\[25\].*missing"):
        ck.cross_validate(PIPELINE, X, Y, model_selection.GroupKFold(3), groups=groups)


def test_the_plain_functions_load_neither_scikit_learn_nor_joblib():
    code = """import sys
from coursekit import folds, grids, lasso, least_squares, ridge, selection, stopping
sys.exit(bool({"sklearn", "joblib"} & set(sys.modules)))"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_candidate_that_diverged_never_wins():
    def loss(model, *_):
        return {1: np.nan, 2: 5, 3: np.inf}[model.lam]

    assert ck.grid_search(ck.Ridge(), {"lam": [1, 2, 3]}, X, Y, 2, loss).best == {"lam": 2}
    with pytest.raises(ValueError, match="finite"):
        ck.grid_search(ck.Ridge(), {"lam": [1, 3]}, X, Y, 2, loss)


def test_jobs_go_to_the_joblib_backend_and_give_the_same_table():
    with parallel_config(backend="threading"):
        table = ck.cross_validate(PIPELINE, X, Y, n_jobs=2)
        threads = ck.cross_validate(PIPELINE, X, Y, n_jobs=2, loss=lambda *_: threading.get_ident())
    assert table.equals(ck.cross_validate(PIPELINE, X, Y))
    assert threading.get_ident() not in threads["train"].tolist()


def test_only_a_long_job_shows_progress(monkeypatch, capsys):
    ck.cross_validate(ck.Ridge(), X, Y)
    monkeypatch.setattr(selection, "QUIET_SECONDS", 0)
    ck.cross_validate(ck.Ridge(), X, Y, progress=False)
    assert capsys.readouterr().err == ""
    ck.cross_validate(ck.Ridge(), X, Y)
    assert "5/5" in capsys.readouterr().err


def test_bad_input_is_explained():
    with pytest.raises(ValueError, match="one row of each"):
        ck.cross_validate(ck.Ridge(), X, Y[:9])
    with pytest.raises(ValueError, match="31 folds from 30"):
        ck.cross_validate(ck.Ridge(), X, Y, cv=31)
    with pytest.raises(TypeError, match="loss must be a function"):
        ck.cross_validate(ck.Ridge(), X, Y, loss="accuracy")
    with pytest.raises(ValueError, match="empty for 'lam'"):
        ck.grid_search(ck.Ridge(), {"lam": []}, X, Y)
    with pytest.raises(ValueError, match="column 'b'"):
        ck.cross_validate(ck.Ridge(), X.assign(b="text"), Y)
