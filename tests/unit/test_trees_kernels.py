"""The compiled loops: that they run the lecture's code, stay in bounds and are never stale."""

import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numba.extending import is_jitted

import coursekit as ck
from coursekit._numerics.threads import Team
from coursekit.commands.warm import compile_kernels
from coursekit.stopping import early_stopping
from coursekit.trees import bagging, growing, rounds, splitting
from coursekit.trees._fast import histograms

X = np.random.default_rng(0).normal(size=(30, 2))
y = (X[:, 0] > X[:, 1]).astype(int)
PROBE = """
from coursekit.trees._fast.compiling import kernel
from coursekit.trees.splitting import between

@kernel
def probe():
    return between(1.0, 2.0)
"""


@pytest.mark.parametrize(
    ("model", "shown", "other"),
    [
        (ck.TreeRegressor(), [splitting.sweep], splitting.sweep_bins),
        (
            ck.BaggedRegressor(2, random_state=0),
            [splitting.sweep, bagging.bootstrap_counts],
            rounds.boost,
        ),
        (
            ck.BoostedRegressor(2, max_bins=None),
            [splitting.sweep, rounds.boost],
            splitting.sweep_bins,
        ),
        (ck.BoostedRegressor(2), [splitting.sweep_bins, rounds.boost], splitting.sweep),
        (
            ck.BoostedClassifier(2, patience=1, random_state=0),
            [rounds.boost, early_stopping],
            splitting.sweep,
        ),
    ],
)
def test_a_fit_runs_the_code_that_the_lecture_shows(model, shown, other, executed, uncompiled):
    compiled = model.fit(X, y).trees_.scores
    uncompiled(growing, "_grow")
    uncompiled(histograms, "_split")
    calls = executed(lambda: model.fit(X, y))
    assert all(function in calls for function in [*shown, splitting.gain])
    assert other not in calls
    assert np.array_equal(model.trees_.scores, compiled)


@pytest.mark.parametrize("max_bins", [None, 9])
def test_a_grower_refuses_arrays_of_the_wrong_length(max_bins):
    grower = rounds.Grower(X, growing.Rules(2), max_bins, Team(), (1, 1), np.random.default_rng(0))
    g, h = 0.5 - y, np.ones(30)
    for wrong in [(g[:9], h), (g, h[:9]), (np.tile(g, 2), h)]:
        with pytest.raises(ValueError, match="30 samples"):
            grower.grow(*wrong)
    tree = grower.grow(g, h)
    with pytest.raises(ValueError, match="30"):
        grower.add_to(np.zeros(9), tree)
    with pytest.raises(ValueError, match="30 samples"):
        bagging.lone_tree(X, g[None, :9], growing.Rules())


def test_warming_compiles_every_kernel_in_the_one_form_that_is_ever_used():
    # Two forms would also let two processes that compile at once mix up their cache files.
    script = "from tests.unit.test_trees_kernels import warm_and_use; warm_and_use()"
    subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parents[2], check=True)


def warm_and_use():
    def forms():
        modules = [m for name, m in sys.modules.items() if name.startswith("coursekit.trees.")]
        return {len(k.signatures) for m in modules for k in vars(m).values() if is_jitted(k)}

    compile_kernels()
    assert forms() == {1}
    odd = (3, 1, np.int32(2), 0, 1, 1)
    for model in [
        *(ck.TreeRegressor(), ck.TreeClassifier(np.int8(2), 2)),
        *(ck.BaggedRegressor(2, max_features=np.int32(1)), ck.BaggedClassifier(2)),
        *(ck.BoostedRegressor(*odd, np.int16(9), 0.5, 0.5, 1), ck.BoostedClassifier(*odd, None)),
    ]:
        for given in (np.asfortranarray(X), X.astype(np.float32), X[:, :1], X.round().astype(int)):
            saved = pickle.loads(pickle.dumps(model.fit(given, y)))
            saved.predict(given), saved.trees_[0](given[:1])
    assert forms() == {1}


def test_the_plain_functions_load_neither_scikit_learn_nor_joblib():
    script = (
        "import sys; from coursekit.trees import bagging, objectives, rounds, splitting;"
        "print({'sklearn', 'joblib'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


@pytest.fixture
def trees(tmp_path):
    """Give the folder of the trees in a copy of the package, with one more small kernel."""
    ignore = shutil.ignore_patterns("__pycache__")
    package = shutil.copytree(Path(ck.__file__).parent, tmp_path / "coursekit", ignore=ignore)
    (package / "trees" / "probe.py").write_text(PROBE)
    return package / "trees"


def probe(trees, report, **variables):
    environment = {k: v for k, v in os.environ.items() if k != "NUMBA_CACHE_DIR"} | variables
    script = f"from coursekit.trees.probe import probe; print(probe(), {report})"
    command = [sys.executable, "-c", script]
    return subprocess.check_output(
        command, cwd=trees.parents[1], env=environment, text=True
    ).strip()


def test_a_correction_in_another_file_reaches_a_cached_kernel(trees):
    hits = "len(probe.stats.cache_hits)"
    assert [probe(trees, hits), probe(trees, hits)] == ["1.5 0", "1.5 1"]
    source = (trees / "splitting.py").read_text("utf-8")
    (trees / "splitting.py").write_text(source.replace("low / 2 + high / 2", "high"), "utf-8")
    assert probe(trees, hits) == "2.0 0"


@pytest.mark.skipif(sys.platform == "win32", reason="Windows does not take its cache from HOME")
@pytest.mark.parametrize("home_is_writable", [True, False])
def test_kernels_run_from_a_folder_that_cannot_be_written_to(trees, tmp_path, home_is_writable):
    home = tmp_path / "home"
    # A file in the place of a folder stops even the superuser, whom permissions would not.
    (trees / "__pycache__").touch()
    home.mkdir() if home_is_writable else home.touch()
    output = probe(trees, "probe.stats.cache_path", HOME=str(home), XDG_CACHE_HOME=str(home))
    assert output.startswith(f"1.5 {home if home_is_writable else None}")
