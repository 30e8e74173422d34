import numpy as np
import pytest

from coursekit.stopping import early_stopping


def test_a_tie_is_no_improvement_and_later_epochs_are_never_run():
    run = iter([0.9, 0.7, 0.6, 0.62, 0.58, 0.59, 0.58, 0.61, 0.5])
    stop = early_stopping(run, float, patience=3)
    assert (stop.last_epoch, stop.best_epoch, stop.w) == (7, 4, 0.58)
    assert list(run) == [0.5]


def test_weights_updated_in_place_are_saved_as_a_copy():
    def run(w):
        while True:
            w += 1
            yield w

    assert early_stopping(run(np.zeros(1)), lambda w: abs(w[0] - 3), 2).w == [3]


def test_a_run_may_end_or_diverge_before_the_patience_does():
    assert early_stopping([3, 2, 1], float, 5).best_epoch == 2
    assert early_stopping([3, 2, np.nan, np.inf, 1], float, 2).best_epoch == 1


@pytest.mark.parametrize(
    ("run", "patience", "message"),
    [([1], 0, "patience"), ([1], 1.5, "patience"), ([], 1, "No epoch"), ([np.nan], 1, "No epoch")],
)
def test_bad_input_is_explained(run, patience, message):
    with pytest.raises(ValueError, match=message):
        early_stopping(run, float, patience)
