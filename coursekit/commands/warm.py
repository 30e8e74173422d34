"""Filling the caches that would make a class wait: `python -m coursekit.commands.warm`.

It is safe to run while a lecture does: at worst, both compile the same kernel.
"""

import numpy as np

import coursekit as ck


def compile_kernels() -> None:
    """Run every tree kernel once, so that numba compiles it or loads it from its cache."""
    X, y = np.arange(12.0).reshape(6, 2), np.arange(6.0)
    for max_bins in (None, 4):
        ck.BoostedRegressor(n_estimators=2, max_bins=max_bins).fit(X, y).predict(X)


if __name__ == "__main__":
    import matplotlib.font_manager  # noqa: F401  Importing it lists the computer's fonts, once.

    compile_kernels()
