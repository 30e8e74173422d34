"""The record of an optimiser's run, and the rule for when the run ends."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from coursekit._checks.arrays import EPSILON, Matrix, Vector
from coursekit._checks.settings import as_amount

Status = Literal["converged", "diverged", "max_steps"]

BLOW_UP = 1e12  # A loss that has risen by this many times the scale of the start has diverged.
PRECISION = 1e-10  # Without a tolerance, a run converges to this share of each weight.
MOST_NUMBERS = 2_000_000  # 16 MB of path, however long the run.


@dataclass(frozen=True, repr=False)
class Trace:
    """Where an optimiser went. Row k of `path` has loss `losses[k]`, after `steps[k]` updates.

    Every number is finite, even after divergence. `steps` is 0, 1, 2, … unless the path would
    pass two million numbers; then evenly spaced iterates are kept, with the first and the last.
    """

    path: Matrix
    losses: Vector
    steps: np.ndarray
    status: Status

    @property
    def w(self) -> Vector:
        """The last iterate."""
        return self.path[-1]

    @property
    def n_steps(self) -> int:
        """The number of updates made."""
        return int(self.steps[-1])

    def __repr__(self) -> str:
        return f"Trace(status={self.status!r}, n_steps={self.n_steps}, loss={self.losses[-1]:.6g})"


class Recorder:
    """Collects iterates for a `Trace`, and notices convergence and divergence."""

    def __init__(self, grad: Callable[[Vector], Vector], tol: float | None) -> None:
        self._grad, self._tol = grad, None if tol is None else as_amount(tol, "tol")
        self._status: Status = "max_steps"
        self._kept: list[tuple[int, Vector, float]] = []
        self._seen, self._stride = 0, 1
        self._lowest, self._steepest, self._farthest = math.inf, 0.0, 0.0

    def finished(self, step: int, w: Vector, loss: float, gradient: Vector) -> bool:
        """Record an iterate, and return whether the run should end there."""
        slope = float(np.hypot.reduce(gradient, initial=0))  # Squares could overflow or vanish.
        finite = math.isfinite(loss) and math.isfinite(slope)
        if not (finite or self._kept):
            raise ValueError(
                f"At the starting point the loss is {loss} and the gradient has length {slope}. "
                "No step has been taken, so the learning rate is not to blame: look for NaN or "
                "inf in the data, or start where the loss is defined."
            )
        if math.isfinite(loss):
            self._keep(step, w, loss, slope)
        if not finite or self._blown_up(loss):
            self._status = "diverged"
        elif self._converged(w, loss, gradient, slope):
            self._status = "converged"
        return self._status != "max_steps"

    def trace(self) -> Trace:
        """Return the run so far."""
        rows = self._kept if self._kept[-1] is self._last else [*self._kept, self._last]
        steps, path, losses = map(np.array, zip(*rows))
        return Trace(path, losses, steps, self._status)

    def _blown_up(self, loss: float) -> bool:
        # A loss may fall a long way in earnest, so only the brink of overflow counts as too low.
        return self._seen > 1 and not -1e150 * self._scale <= loss <= BLOW_UP * self._scale

    def _converged(self, w: Vector, loss: float, gradient: Vector, slope: float) -> bool:
        # A run that is higher than it began may have been thrown on to a plateau, where the
        # gradient is below any tolerance although no minimum is near.
        if self._tol is not None and (loss <= self._kept[0][2] or slope > self._tol):
            return slope <= self._tol
        # The next test costs a gradient, so it is seldom made while the slope is steep.
        if slope > 1e-6 * self._steepest and self._seen % 16 != 1:
            return False
        # A weight that tends to 0 never settles in its leading digits, so try 0 in its place.
        rounded = np.where(np.abs(w) <= PRECISION * self._farthest, 0, w)
        return self._vanishes(w, gradient, loss) or (
            bool((rounded != w).any()) and self._vanishes(rounded, self._grad(rounded), loss)
        )

    def _vanishes(self, w: Vector, gradient: Vector, loss: float) -> bool:
        """Say whether a nudge to the tenth digit of w changes each slope by more than its size."""
        nudge = PRECISION * np.abs(w) + 4 * EPSILON * (np.abs(w).max() or self._farthest)
        change = np.abs(self._grad(w - np.copysign(nudge, gradient)) - gradient)
        plateau = not change.any() and loss > self._lowest
        return bool(np.all((np.abs(gradient) <= change) & np.isfinite(change))) and not plateau

    def _keep(self, step: int, w: Vector, loss: float, slope: float) -> None:
        if self._seen == 1:  # The first loss may be 0, so the fall that its slope promised counts.
            _, start, first = self._last
            self._scale = max(abs(first), self._steepest * float(np.abs(w - start).max()))
        self._lowest, self._steepest = min(self._lowest, loss), max(self._steepest, slope)
        self._farthest = max(self._farthest, np.abs(w).max())
        self._last: tuple[int, Vector, float] = (step, w, loss)
        if self._seen % self._stride == 0:
            self._kept.append(self._last)
            if len(self._kept) > max(2, MOST_NUMBERS // max(w.size, 20)) + 1:
                self._kept, self._stride = self._kept[::2], 2 * self._stride
        self._seen += 1
