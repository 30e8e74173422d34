"""The sigmoid, and the cross-entropy loss with its gradient and Hessian.

X is the design matrix, whose first column is ones, and each label is 0 or 1. A score is t = w'x̃.
The penalty `lam` adds λ Σ w_j² to the mean loss, and leaves the intercept w0 free.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from coursekit._checks.arrays import Matrix, Vector, as_array, as_targets, as_vector
from coursekit._checks.settings import as_penalty
from coursekit.losses import predictions


def sigmoid(t: ArrayLike) -> Vector:
    """Return σ(t) = 1 / (1 + e^(−t)), entry by entry.

    >>> sigmoid([-800, 0, 800])
    array([0. , 0.5, 1. ])
    """
    with np.errstate(over="ignore"):  # Where e^(−t) overflows, 1/∞ = 0 is the right answer.
        return 1 / (1 + np.exp(-as_array(t, "t")))


def softplus(t: ArrayLike) -> Vector:
    """Return log(1 + e^t), entry by entry, without ever forming a large exponential.

    >>> softplus([-800, 800])
    array([  0., 800.])
    """
    t = as_array(t, "t")
    return np.maximum(t, 0) + np.log1p(np.exp(-np.abs(t)))


def sample_losses(scores: ArrayLike, y: ArrayLike) -> Vector:
    """Return each sample's loss: −log σ(t) if its label is 1, and −log(1 − σ(t)) if it is 0."""
    scores, s = as_vector(scores, "scores"), signs(y)
    if len(scores) != len(s):
        raise ValueError(f"There are {len(scores)} scores but {len(s)} labels: give one of each.")
    return softplus(-s * scores)


def cross_entropy(scores: ArrayLike, y: ArrayLike) -> float:
    """Return the mean loss from raw scores, not probabilities, and 0/1 labels.

    >>> cross_entropy([40, -800, 40], [0, 1, 1])
    280.0
    """
    return float(sample_losses(scores, y).mean())


def loss(X: ArrayLike, y: ArrayLike, w: ArrayLike, lam: float = 0.0) -> float:
    """Return the cross-entropy of the weights w, plus the penalty."""
    t, slopes = predictions(X, w), as_vector(w, "w")[1:]
    return cross_entropy(t, as_targets(y, len(t))) + float(as_penalty(lam) * slopes @ slopes)


def gradient(X: ArrayLike, y: ArrayLike, w: ArrayLike, lam: float = 0.0) -> Vector:
    """Return the gradient of `loss`, X'(σ(Xw) − y)/N + 2λDw with D = diag(0, 1, …, 1).

    >>> gradient([[1, 0], [1, 2]], [0, 1], [0, 0])
    array([ 0. , -0.5])
    """
    t, s = predictions(X, w), signs(as_targets(y, len(as_array(X, "X"))))
    r = -s * sigmoid(-s * t)  # σ(t) − y. Subtracting would lose a tiny residual at y = 1.
    return r @ as_array(X, "X") / len(t) + 2 * as_penalty(lam) * np.append(0, np.ravel(w)[1:])


def hessian(X: ArrayLike, w: ArrayLike, lam: float = 0.0) -> Matrix:
    """Return the Hessian of `loss`, X' diag(h(1 − h)) X/N + 2λD. The labels play no part."""
    t = predictions(X, w)
    A = np.sqrt(sigmoid(t) * sigmoid(-t))[:, None] * as_array(X, "X")
    return A.T @ A / len(t) + np.diag(2 * as_penalty(lam) * (np.arange(A.shape[1]) > 0))


def class_probabilities(scores: Vector | Matrix) -> Matrix:
    """Return a row that sums to 1 from each binary score, or each row of one-versus-rest scores.

    >>> class_probabilities(np.array([[0.0, 0.0, -800.0]]))
    array([[0.5, 0.5, 0. ]])
    """
    if scores.ndim == 1:
        return np.column_stack([sigmoid(-scores), sigmoid(scores)])
    # Far from the data every σ(t) may round to 0. Below −40 it is e^t, so a lift keeps the ratios.
    top = scores.max(axis=1, keepdims=True)
    shares = sigmoid(np.where(top < -40, scores - top - 40, scores))
    return shares / shares.sum(axis=1, keepdims=True)


def likeliest_class(scores: Vector | Matrix) -> NDArray[np.intp]:
    """Return the number of each sample's likeliest class. A binary score of 0 goes to class 1."""
    return (scores >= 0).astype(np.intp) if scores.ndim == 1 else scores.argmax(axis=1)


def confusion_matrix(y: ArrayLike, predicted: ArrayLike) -> NDArray[np.intp]:
    """Count the samples by true label, 0 or 1, in rows and by predicted label in columns.

    >>> confusion_matrix([0, 0, 1], [0, 1, 1]).tolist()
    [[1, 1], [0, 1]]
    """
    truth, guess = signs(y), signs(predicted, "predicted")
    if len(truth) != len(guess):
        raise ValueError(f"There are {len(truth)} labels but {len(guess)} predictions.")
    return np.bincount(2 * (truth > 0) + (guess > 0), minlength=4).reshape(2, 2)


def signs(y: ArrayLike, name: str = "y") -> Vector:
    """Return s = 2y − 1. The margin s·t is positive where the score t is on the right side."""
    y = as_vector(y, name)
    if (odd := (y != 0) & (y != 1)).any():
        raise ValueError(
            f"Each label must be 0 or 1, but {name} holds {y[odd][0]:g}. Check the order of the "
            "arguments, or recode the labels with `y == positive_label`."
        )
    return 2 * y - 1
