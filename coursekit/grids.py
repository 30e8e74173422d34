"""Grids of hyperparameters: listing the candidates, noticing an edge, and looking again."""

import itertools
import math
import sys
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any, TypeAlias

import numpy as np

from coursekit._checks.arrays import Vector
from coursekit._checks.settings import require_memory

Grid: TypeAlias = Mapping[str, Iterable[Any]]


def candidates(grid: Grid) -> list[dict[str, Any]]:
    """Return every combination of the grid's values.

    >>> candidates({"alpha": [0.1, 1], "lam": [0]})
    [{'alpha': 0.1, 'lam': 0}, {'alpha': 1, 'lam': 0}]
    """
    if not isinstance(grid, Mapping) or not grid:
        raise ValueError('The grid is empty or no dictionary. Write it as {"lam": [0.01, 0.1, 1]}.')
    lists = []
    for name, values in grid.items():
        if isinstance(values, str) or not np.iterable(values):
            raise ValueError(f"The grid needs a list for {name!r}, such as [{values!r}].")
        lists.append([v.item() if isinstance(v, np.generic) else v for v in values])
        if not lists[-1]:
            raise ValueError(f"The grid is empty for {name!r}. Give at least one value.")
    count = math.prod(map(len, lists))
    require_memory(count * sys.getsizeof(dict(grid)), f"A grid of {count:,} candidates")
    return [dict(zip(grid, values)) for values in itertools.product(*lists)]


def spanning(high: float, low: float) -> Vector:
    """Return values that fall by equal factors: at least 100, and ten to each power of ten."""
    return np.geomspace(high, low, max(100, round(10 * (np.log10(high) - np.log10(low)))))


def edge_note(name: str, values: Iterable[Any], winner: Any) -> str:
    """Return a remark if the winner is the least or greatest number tried, and otherwise "".

    A winner of 0 draws none, since no penalty or rate goes lower.

    >>> edge_note("lam", [0.1, 1, 10], 10)
    'The best lam, 10, is the largest tried. Extend the grid upwards.'
    """
    tried = list(values)
    if not all(isinstance(v, Real) and not isinstance(v, bool) for v in tried):
        return ""
    low, high = min(tried), max(tried)
    if low == high or low < winner < high or winner == low == 0:
        return ""
    size, way = ("largest", "upwards") if winner == high else ("smallest", "downwards")
    return f"The best {name}, {written(winner)}, is the {size} tried. Extend the grid {way}."


def written(setting: Any) -> str:
    """Return a setting in full, but for rounding error: 0.1 + 0.2 is written as 0.3."""
    return f"{setting:.12g}" if isinstance(setting, float) else str(setting)


def refine(values: Iterable[float], winner: float) -> list[float]:
    """Return three values around the winner, evenly spaced on a logarithmic scale.

    At an edge the grid moves on by one step. Inside, the step is halved.

    >>> refine([1, 4, 16], 16), refine([1, 4, 16], 4)
    ([4.0, 16, 64.0], [2.0, 4, 8.0])
    """
    tried = sorted(set(values))
    if len(tried) < 2 or tried[0] <= 0 or winner not in tried:
        raise ValueError("refine needs two or more positive values, with the winner among them.")
    place = tried.index(winner)
    step = tried[max(place, 1)] / tried[max(place, 1) - 1]
    if 0 < place < len(tried) - 1:
        step = (tried[place + 1] / tried[place - 1]) ** 0.25
    return [winner / step, winner, winner * step]
