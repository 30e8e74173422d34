"""The gain of a split, and the sweeps that find the best split on one feature."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from coursekit._checks.arrays import Matrix, Vector, as_vector
from coursekit._checks.settings import as_penalty
from coursekit.trees._fast.compiling import compilable

# A later split must beat an earlier one by more than rounding, so ties go to the first feature.
CLEARLY = 1 + 1e-11


@compilable
def gain(G_L: float, H_L: float, G_R: float, H_R: float, lam: float) -> float:
    """Return the gain of a split, before γ is taken off.

    >>> gain(10.5, 3, -10.5, 3, lam=1)
    27.5625
    """
    G, H = G_L + G_R, H_L + H_R
    if lam == 0:  # The same, in the form of a stump's gain: no large terms have to cancel.
        return 0.5 * H_L * H_R / H * (G_L / H_L - G_R / H_R) ** 2
    return 0.5 * (G_L**2 / (H_L + lam) + G_R**2 / (H_R + lam) - G**2 / (H + lam))


@compilable
def between(low: float, high: float) -> float:
    """Return the midpoint, or `high` if no float lies between, so that low < threshold ≤ high."""
    middle = low / 2 + high / 2
    return middle if low < middle <= high else high


def gain_curve(x: ArrayLike, g: ArrayLike, h: ArrayLike, lam: float = 0.0) -> tuple[Vector, Vector]:
    """Return every threshold on one feature, and its gain before γ is taken off.

    >>> gain_curve([1, 2, 3], g=[1, 1, -2], h=[1, 1, 1])
    (array([1.5, 2.5]), array([0.75, 3.  ]))
    """
    x, g, h = as_vector(x, "x"), as_vector(g, "g"), as_vector(h, "h")
    if not len(x) == len(g) == len(h) or h.min() <= 0:
        raise ValueError("Give one x, one g and one positive h for each sample.")
    values, group = np.unique(x, return_inverse=True)
    G, H = np.bincount(group, g).cumsum(), np.bincount(group, h).cumsum()
    thresholds = np.array(list(map(between, values, values[1:])))
    return thresholds, gain(G[:-1], H[:-1], G[-1] - G[:-1], H[-1] - H[:-1], as_penalty(lam))


@compilable
def sweep(
    rows: NDArray, x: Vector, g: Vector, h: Vector, G: float, H: float, lam: float, least: float
) -> tuple[float, float]:
    """Return the best gain and threshold for a node whose `rows` are sorted by the feature x."""
    best, threshold = -1.0, np.inf
    G_L = H_L = 0.0
    for k in range(len(rows) - 1):
        i, following = rows[k], rows[k + 1]
        G_L += g[i]
        H_L += h[i]
        candidate = gain(G_L, H_L, G - G_L, H - H_L, lam)
        if candidate > best * CLEARLY and x[i] < x[following] and min(H_L, H - H_L) >= least:
            best, threshold = candidate, between(x[i], x[following])
    return best, threshold


@compilable
def sweep_classes(
    rows: NDArray, x: Vector, g: Matrix, h: Vector, G: Vector, H: float, lam: float, least: float
) -> tuple[float, float]:
    """Do the same with one row of g for each class, adding up their gains."""
    best, threshold = -1.0, np.inf
    G_L, H_L = np.zeros(len(G)), 0.0
    for k in range(len(rows) - 1):
        i, following = rows[k], rows[k + 1]
        H_L += h[i]
        candidate = 0.0
        for c in range(len(G)):
            G_L[c] += g[c, i]
            candidate += gain(G_L[c], H_L, G[c] - G_L[c], H - H_L, lam)
        if candidate > best * CLEARLY and x[i] < x[following] and min(H_L, H - H_L) >= least:
            best, threshold = candidate, between(x[i], x[following])
    return best, threshold


@compilable
def sweep_bins(sums: NDArray, G: float, H: float, lam: float, least: float, gains: Vector) -> None:
    """Fill in the gain of a cut after each bin b, where `sums[b]` adds up the bins as far as b."""
    for b in range(len(sums)):
        G_L, H_L = sums[b].G, sums[b].H
        candidate = gain(G_L, H_L, G - G_L, H - H_L, lam)
        gains[b] = candidate if min(H_L, H - H_L) >= least else 0.0
