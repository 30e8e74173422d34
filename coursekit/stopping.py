"""Early stopping: train for as long as the validation loss keeps improving."""

from collections.abc import Callable, Iterable
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np

from coursekit._checks.settings import as_count


@dataclass(frozen=True)
class Stop:
    """The saved weights `w` of `best_epoch`, and the validation `losses` of every epoch run."""

    w: Any
    best_epoch: int
    losses: list[float]

    @property
    def last_epoch(self) -> int:
        """The epoch at which training stopped."""
        return len(self.losses) - 1


def early_stopping(
    run: Iterable[Any], validation_loss: Callable[[Any], float], patience: int
) -> Stop:
    """Follow a run, and stop after `patience` epochs in a row without a new lowest loss.

    `run` gives the weights at epochs 0, 1, 2, … If it is a generator, no later epoch is computed.

    >>> stop = early_stopping(range(100), lambda w: (w - 4) ** 2, patience=3)
    >>> stop.w, stop.last_epoch
    (4, 7)
    """
    patience = as_count(patience, "patience")
    saved, best_epoch, lowest, losses = None, -1, np.inf, []
    for epoch, w in enumerate(run):
        losses.append(float(validation_loss(w)))
        if losses[-1] < lowest:
            saved, best_epoch, lowest = deepcopy(w), epoch, losses[-1]
        elif epoch - best_epoch >= patience:
            break
    if best_epoch < 0:
        raise ValueError("No epoch gave a finite validation loss. Is the run empty or diverging?")
    return Stop(saved, best_epoch, losses)
