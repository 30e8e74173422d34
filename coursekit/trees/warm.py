"""Compile the tree kernels ahead of time, so that no class waits for numba."""

import numpy as np

from coursekit.trees.bagging import BaggedClassifier
from coursekit.trees.boosting import BoostedRegressor
from coursekit.trees.splitting import gain


def compile_kernels() -> str | None:
    """Run every kernel once, so that numba compiles it or loads it from its cache.

    Return the folder of the cache. None means that no folder can be written to, so that each new
    process has to compile again. Setting NUMBA_CACHE_DIR to a writable folder cures that.
    """
    X, y = np.arange(12.0).reshape(6, 2), np.arange(6) % 3
    BaggedClassifier(n_estimators=1, random_state=0).fit(X, y).predict(X)
    for max_bins in (None, 4):
        BoostedRegressor(n_estimators=2, max_bins=max_bins).fit(X, y).predict(X)
    return gain.stats.cache_path
