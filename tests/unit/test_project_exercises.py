"""Students' answers to the exercises of the project."""

import pytest

import coursekit as ck


@pytest.mark.parametrize("ddof", [0, 1])
def test_a_standard_error_divided_by_k_is_told_of_the_missing_root(ddof):
    def compare(first, second):
        d = first - second
        return d.mean(), d.std(ddof=ddof) / len(d)

    result = ck.exercise("compare_on_folds").question.judge(dict(compare=compare))
    assert result.status == "wrong" and "by √k" in result.message
    assert "variance" not in result.message
    assert ("ddof" in result.message) == (ddof == 0)
