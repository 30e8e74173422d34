"""The record of an optimiser's run, and the rule for when the run ends."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from coursekit._checks.arrays import Matrix, Vector

Status = Literal["converged", "diverged", "max_steps"]

BLOW_UP = 1e12  # A loss that has risen by this many times the scale of the start has diverged.
HUGE = 1e150  # Beyond this, squares overflow.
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

    def __init__(self, tol: float) -> None:
        if not tol >= 0:
            raise ValueError(f"tol must be zero or positive, not {tol}.")
        self._tol = tol
        self._status: Status = "max_steps"
        self._kept: list[tuple[int, Vector, float]] = []
        self._seen, self._stride = 0, 1

    def finished(self, step: int, w: Vector, loss: float, gradient: Vector) -> bool:
        """Record an iterate, and return whether the run should end there."""
        loss, slope = float(loss), math.sqrt(gradient.dot(gradient))
        if not self._kept:
            self._begin(w, loss, slope)
        if math.isfinite(loss):
            self._keep((step, w, loss))
        if not (-HUGE < loss < self._ceiling and slope < HUGE):
            self._status = "diverged"
        elif slope <= self._tol:
            self._status = "converged"
        return self._status != "max_steps"

    def trace(self) -> Trace:
        """Return the run so far."""
        rows = self._kept if self._kept[-1] is self._last else [*self._kept, self._last]
        steps, path, losses = map(np.array, zip(*rows))
        return Trace(path, losses, steps, self._status)

    def _begin(self, w: Vector, loss: float, slope: float) -> None:
        if not (math.isfinite(loss) and math.isfinite(slope)):
            raise ValueError(
                f"At the starting point the loss is {loss} and the gradient has length {slope}. "
                "No step has been taken, so the learning rate is not to blame: look for NaN or "
                "inf in the data, or start where the loss is defined."
            )
        # Near a minimum of 0 the first loss gives no scale, hence the 1.
        self._ceiling = loss + BLOW_UP * max(abs(loss), 1)
        self._most_rows = max(2, min(MOST_NUMBERS // w.size, MOST_NUMBERS // 20))

    def _keep(self, row: tuple[int, Vector, float]) -> None:
        self._last = row
        if self._seen % self._stride == 0:
            self._kept.append(row)
            if len(self._kept) > self._most_rows + 1:
                self._kept, self._stride = self._kept[::2], 2 * self._stride
        self._seen += 1
