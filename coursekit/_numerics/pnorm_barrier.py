"""Minimising ‖Qv − y‖_p for 1 ≤ p < 2, where the curvature is infinite at a zero residual.

Q has orthonormal columns. Write each residual as r = a − b with a, b > 0, so that the loss becomes
the smooth Σ (a + b)^p / p. With u the influence of each sample, the minimiser satisfies

    Q'u = 0,    z = (a + b)^(p−1) ∓ u ≥ 0,    a z_a = b z_b = 0.

An interior-point method asks for a z_a = b z_b = μ instead, and takes Newton steps while μ falls
to the level of rounding. Mehrotra's predictor and corrector choose how fast it falls.
"""

from dataclasses import dataclass

import numpy as np

from coursekit._checks.arrays import EPSILON, Matrix, Vector
from coursekit._numerics.factors import cholesky, substitute, triangle
from coursekit._numerics.gram import weighted_blocks, weighted_gram

MOST_STEPS = 300
SIGNS = np.array([[1.0], [-1.0]])


@dataclass
class Point:
    """An iterate, or a change in one. The rows of `parts` are a and b, and of `z`, z_a and z_b."""

    v: Vector
    u: Vector
    parts: Matrix
    z: Matrix


def minimise_from_inside(Q: Matrix, y: Vector, p: float) -> Vector:
    """Return the minimiser. If p = 1 has many, return one that is inside their set."""
    v = y @ Q
    r = Q @ v - y
    if not r.any():
        return v
    # One wild target inflates every least-squares residual, but not the median of the targets.
    scale = min(np.abs(r).max(), np.median(np.abs(y[y != 0])))
    y, r = y / scale, r / scale
    parts = np.maximum(SIGNS * r, 0) + np.abs(r).mean() / 2
    at = Point(v / scale, np.zeros(len(y)), parts, np.tile(parts.sum(axis=0) ** (p - 1), (2, 1)))
    for _ in range(MOST_STEPS):
        mu = np.vdot(at.parts, at.z) / at.z.size
        if mu < 1e-16 * max(1.0, _reach(Q, at.v)) ** p:
            return at.v * scale
        at = _advance(Q, y, p, at, mu)
    raise RuntimeError(f"The fit with p = {p:g} did not settle. Look for absurd values in y.")


def _advance(Q: Matrix, y: Vector, p: float, at: Point, mu: float) -> Point:
    """Take one Newton step, stopping just short of where a positive variable would reach zero."""
    newton = _Linearised(Q, y, p, at)
    step = newton.step(_within_reach(at, newton.step(0.0), mu))
    length = min(1.0, 0.995 * _room(at, step))
    return Point(
        at.v + length * step.v,
        at.u + length * step.u,
        at.parts + length * step.parts,
        at.z + length * step.z,
    )


def _within_reach(at: Point, trial: Point, mu: float) -> Matrix:
    """Return the products to aim for, judging by how far a trial step towards μ = 0 would get."""
    length = min(1.0, _room(at, trial))
    reached = np.vdot(at.parts + length * trial.parts, at.z + length * trial.z) / at.z.size
    return mu * (reached / mu) ** 3 - length * trial.parts * trial.z


def _room(at: Point, step: Point) -> float:
    """Return the multiple of `step` at which the first of the positive variables reaches zero."""
    return 1 / max(-(step.parts / at.parts).min(), -(step.z / at.z).min(), EPSILON)


class _Linearised:
    """Newton's equations at a point. Eliminating a, b, z and u leaves weighted least squares."""

    def __init__(self, Q: Matrix, y: Vector, p: float, at: Point) -> None:
        self.Q, self.at = Q, at
        total = at.parts[0] + at.parts[1]
        slope = total ** (p - 1)
        self.ideal_z = slope - SIGNS * at.u
        self.curvature = (p - 1) * slope / total
        self.stiffness = at.z / at.parts
        A, B = self.stiffness
        self.divisor = 4 * self.curvature + A + B
        self.shares = (2 * self.curvature + self.stiffness[::-1]) / self.divisor
        self.h = (self.curvature * (A + B) + A * B) / self.divisor
        self.drift = Q @ at.v - y - (at.parts[0] - at.parts[1])
        # Chasing mere rounding would stall the last steps, in which a and b are smaller still.
        self.drift[np.abs(self.drift) < 32 * EPSILON * (np.abs(y) + total + _reach(Q, at.v))] = 0
        R = cholesky(weighted_gram(Q, root := np.sqrt(self.h)), worst=1e10)
        self.R = triangle(weighted_blocks(Q, root)) if R is None else R

    def step(self, products: float | Matrix) -> Point:
        """Return the Newton step towards a z_a and b z_b equal to `products`."""
        at = self.at
        wanted = products / at.parts
        force = wanted - self.ideal_z
        bias = self.shares[0] * force[0] - self.shares[1] * force[1]
        dv = substitute(self.R, (bias - self.h * self.drift - at.u) @ self.Q)
        dr = self.Q @ dv + self.drift
        parts = (force[0] + force[1]) / self.divisor + SIGNS * self.shares * dr
        return Point(dv, self.h * dr - bias, parts, wanted - at.z - self.stiffness * parts)


def _reach(Q: Matrix, v: Vector) -> float:
    """Return the root mean square of the predictions Qv."""
    return np.linalg.norm(v) / np.sqrt(len(Q))
