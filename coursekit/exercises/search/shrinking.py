"""Shrinking an input on which an answer fails, until it can be followed by hand.

A question does not state what its inputs must satisfy, so whatever holds in every trial is kept.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from coursekit.exercises.search import Clock

Arguments = tuple[Any, ...]

_SIMPLE = [0, 1, -1, 2, -2, 3, -3, 4, 5, 10]
_PROPERTIES: list[Callable[[np.ndarray], Any]] = [
    lambda a: (a > 0).all(),
    lambda a: (a >= 0).all(),
    lambda a: (a > 1).all(),
    lambda a: (np.abs(a) <= 1).all(),
    lambda a: np.isin(a, [0, 1]).all(),
    lambda a: np.isin(a, [-1, 1]).all(),
    lambda a: a.ndim == 2 and (a[:, 0] == 1).all(),
    lambda a: a.ndim == 2 and np.linalg.matrix_rank(np.nan_to_num(a)) == a.shape[1],
    lambda a: a.ndim == 2 and np.array_equal(a, a.T),
    lambda a: a.ndim == 2 and a.any(axis=0).all(),
    lambda a: a.ndim > 0 and np.allclose(a.mean(axis=0), 0),
    lambda a: a.ndim > 0 and np.allclose(a.std(axis=0), 1),
    lambda a: a.ndim > 0 and np.isclose(a.sum(), 1),
    lambda a: a.ndim == 1 and (np.diff(a) > 0).all(),
    lambda a: a.ndim == 1 and np.allclose(np.diff(a, 2), 0),
    lambda a: a.ndim == 1 and len(set(a)) > 1,
    lambda a: a.ndim == 1 and np.array_equal(np.unique(a), np.arange(len(set(a)))),
    lambda a: a.ndim == 1 and np.array_equal(np.sort(a), np.arange(len(a))),
]


def _numeric(arguments: Arguments) -> dict[int, np.ndarray]:
    plain = [(k, a) for k, a in enumerate(arguments) if isinstance(a, np.ndarray | int | float)]
    return {k: np.asarray(a) for k, a in plain if np.asarray(a).dtype.kind in "bif"}


def _holds(arguments: Arguments) -> set[Any]:
    arrays = {k: a for k, a in _numeric(arguments).items() if a.size}
    found: set[Any] = {(k, p) for k, a in arrays.items() for p in _PROPERTIES if p(a)}
    rows = {k: a for k, a in arrays.items() if a.ndim == 1}
    return found | {
        (j, k)
        for j, a in rows.items()
        for k, b in rows.items()
        if b.min() <= a.min() and a.max() <= b.max() and (np.diff(b) > 0).all()
    }


def shrink(
    start: Arguments, trials: Sequence[Arguments], fails: Callable[[Arguments], bool], clock: Clock
) -> Arguments:
    """Return arguments as short, and with numbers as small and whole, as will still fail."""
    if clock.left < 0:
        return start
    kept = set.intersection(*map(_holds, trials))
    best, before = start, None

    def take(options: Iterator[Arguments]) -> bool:
        nonlocal best
        for option in options:
            if clock.left > 0 and kept <= _holds(option) and fails(option):
                best = option
                return True
        return False

    while best is not before:
        before = best
        while take(_shorter(best, trials)):
            pass
        for k, array in _numeric(best).items() if clock.left > 0 else ():
            for place in np.ndindex(array.shape) if array.size <= 60 else ():
                take(_simpler(best, k, place))
    return best


def _shorter(arguments: Arguments, trials: Sequence[Arguments]) -> Iterator[Arguments]:
    """Yield the arguments less some rows or columns. Axes that grow together shrink together."""
    together = defaultdict(list)
    for k, array in _numeric(arguments).items():
        for axis in range(min(np.ndim(trial[k]) for trial in trials) and array.ndim):
            sizes = [np.shape(trial[k])[axis] for trial in trials]
            if len(set(sizes)) > 1:
                together[tuple(size - sizes[0] for size in sizes)].append((k, axis, min(sizes)))
    for axes in together.values():
        spare = min(arguments[k].shape[axis] - min(least, 2) for k, axis, least in axes)
        size = min(arguments[k].shape[axis] for k, axis, _ in axes)
        halves = [list(range(-(spare // 2), 0))] if spare > 3 else []
        for dropped in [*halves, *([-j] for j in range(1, min(size, 20) + 1))] if spare > 0 else []:
            new = list(arguments)
            for k, axis, _ in axes:
                is_order = all(_PROPERTIES[-1](trial[k]) for trial in trials)
                new[k] = np.delete(new[k], dropped, axis)
                if is_order:
                    new[k] = new[k].argsort().argsort().astype(arguments[k].dtype)
            yield tuple(new)


def _simpler(arguments: Arguments, k: int, place: tuple[int, ...]) -> Iterator[Arguments]:
    """Yield the arguments with one number made simpler."""
    old = np.asarray(arguments[k])[place]
    options = _SIMPLE[: _SIMPLE.index(old)] if old in _SIMPLE else [*_SIMPLE, np.round(old)]
    for number in options if np.isfinite(old) else []:
        if number != old:
            new = np.array(arguments[k])
            new[place] = number
            if new[place] == number:
                yield (*arguments[:k], new if place else new.item(), *arguments[k + 1 :])
