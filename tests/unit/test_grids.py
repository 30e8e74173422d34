import pytest

from coursekit.grids import candidates, edge_note, refine


def test_the_coarse_grid_has_nine_pairs():
    alphas, lams = [0.001, 0.01, 0.1], [0.0001, 0.001, 0.01]
    pairs = [(c["alpha"], c["lam"]) for c in candidates({"alpha": alphas, "lam": lams})]
    assert pairs == [(alpha, lam) for alpha in alphas for lam in lams]


@pytest.mark.parametrize("grid", [{}, {"lam": []}, {"lam": 1}, {"lam": "big"}, [1, 2]])
def test_bad_grids_are_refused(grid):
    with pytest.raises(ValueError, match="The grid"):
        candidates(grid)


def test_only_a_numeric_edge_that_can_move_is_noted():
    assert "smallest" in edge_note("lam", [10, 0.1, 1], 0.1)
    assert "largest" in edge_note("lam", [10, 0.1, 1], 10)
    for values, winner in [
        ([1, 2, 3], 2),
        ([0, 1], 0),
        ([1], 1),
        ([False, True], True),
        ("ab", "a"),
    ]:
        assert edge_note("lam", values, winner) == ""


def test_refining_moves_at_an_edge_and_narrows_inside():
    assert refine([0.001, 0.01, 0.1], 0.1) == pytest.approx([0.01, 0.1, 1])
    assert refine([0.1, 0.01, 0.001], 0.001) == pytest.approx([0.0001, 0.001, 0.01])
    assert refine([0.001, 0.01, 0.1], 0.01) == pytest.approx([10**-2.5, 0.01, 10**-1.5])
    for values, winner in [([0, 1], 1), ([1], 1), ([1, 2], 3)]:
        with pytest.raises(ValueError, match="positive values"):
            refine(values, winner)
