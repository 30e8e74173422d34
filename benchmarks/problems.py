"""Synthetic inputs for the benchmarks."""

import numpy as np

from coursekit._checks.arrays import Matrix, Vector

SMALL, LARGE, WIDE = (500, 10), (200_000, 50), (100, 400)
AWKWARD = ("correlated", "badly scaled", "many ties")


def regression(N: int, d: int, kind: str = "plain") -> tuple[Matrix, Vector]:
    """Return features, "plain" or of an `AWKWARD` kind, and a noisy linear target."""
    rng = np.random.default_rng(2027)
    X = rng.normal(size=(N, d))
    if kind == "correlated":
        X = 0.1 * X + rng.normal(size=(N, 1))
    elif kind == "many ties":
        X = X.round()
    y = 3 + X @ (rng.normal(size=d) * (rng.random(d) < 0.6)) / np.sqrt(d) + rng.normal(size=N)
    if kind == "badly scaled":
        X = (X + 5) * np.geomspace(1e-3, 1e3, d)
    return X, y


def classification(N: int, d: int, kind: str = "plain") -> tuple[Matrix, Vector]:
    """Return such features with two overlapping classes."""
    X, y = regression(N, d, kind)
    return X, (y > np.median(y)).astype(float)


def cases(
    small: tuple[int, int] = SMALL, large: tuple[int, int] = LARGE
) -> list[tuple[str, int, int, str]]:
    """Return (label, N, d, kind) for each size and each kind of features."""
    return [
        (f"{N:,} × {d}" + f", {kind}" * (kind != "plain"), N, d, kind)
        for kind in ("plain", *AWKWARD)
        for N, d in (small, large)
    ]
