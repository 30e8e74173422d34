"""Cross-validating a whole path of λ, for little more than the cost of one fit.

Each fold is condensed once. The stand-ins then serve both for training and for validation, so the
work that grows with N is done once, however many folds and values of λ there are.
"""

from collections.abc import Iterator

import numpy as np

from coursekit._checks.arrays import Matrix, Vector
from coursekit._numerics.condensed import Condensed, condense, union
from coursekit._numerics.gram import rough_mean
from coursekit.folds import Split
from coursekit.penalised import Solver, condensed_path


def condense_splits(
    X: Matrix, y: Vector, splits: list[Split]
) -> tuple[Condensed, Iterator[tuple[Condensed, Condensed]]]:
    """Return a stand-in for all the data, and those for each training and validation set."""
    origin = rough_mean(X, y)
    held_out = [condense(X[s.validation], y[s.validation], origin) for s in splits]
    if _is_partition(splits):
        return union(held_out), zip(_all_but_one(held_out, []), held_out)
    training = (condense(X[s.train], y[s.train], origin) for s in splits)
    return condense(X, y, origin), zip(training, held_out)


def path_losses(
    solver: Solver, runs: Iterator[tuple[Condensed, Condensed]], lams: Vector, fit_intercept: bool
) -> tuple[Matrix, Matrix]:
    """Return the training and the validation error, with a row for each λ and a column a run."""
    train, validation = [], []
    for training, held_out in runs:
        path = condensed_path(solver, training, lams, fit_intercept)
        train.append(training.mse(path))
        validation.append(held_out.mse(path))
    return np.transpose(train), np.transpose(validation)


def _is_partition(splits: list[Split]) -> bool:
    """Say whether each row is held out exactly once, and trained on in every other run."""
    uses = np.bincount(np.concatenate([s.validation for s in splits]), minlength=splits[0].N)
    return all(s.only is None for s in splits) and bool((uses == 1).all())


def _all_but_one(parts: list[Condensed], rest: list[Condensed]) -> Iterator[Condensed]:
    """Yield, for each part, the union of `rest` and the other parts.

    Halving takes k log k unions where the plain way takes k². Subtracting a part from the total
    would be quicker still, but loses every digit if that part holds an outlier.
    """
    if len(parts) == 1:
        yield rest[0]
        return
    left, right = parts[: len(parts) // 2], parts[len(parts) // 2 :]
    yield from _all_but_one(left, [union(rest + right)])
    yield from _all_but_one(right, [union(rest + left)])
