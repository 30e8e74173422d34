"""Reading and describing a long series, as lecture 4 does."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from scipy import stats

from benchmarks.timing import Job, Row, compare
from coursekit.series import read_series
from coursekit.statistics import moments

LINES = 10**7
FORMS = {
    "as np.savetxt writes": "{:.18e}\n",
    "5 decimals": "{:.5f}\n",
    "a comment on every line": "{:.5f} # ok\n",
}


def rows() -> Iterator[Row]:
    """Yield the reader's rows, and then one for the moments."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "series.txt"
        for form in FORMS:
            bare = "#" not in FORMS[form]
            N = LINES if bare else LINES // 10
            write(path, N, form)
            peers: dict[str, Job] = {"np.loadtxt": partial(np.loadtxt, path)}
            row = reading(f"read_series, {N:,} lines, {form}", path, peers)
            row.target = 2.5 if bare else None
            yield row
    v = np.random.default_rng(2027).normal(3, 2, LINES)
    yield compare(
        f"moments, {LINES:,} values", partial(moments, v), {"scipy": partial(stats.describe, v)}
    )


def write(path: Path, N: int, form: str) -> None:
    """Write a file of N lines."""
    values = np.random.default_rng(2027).normal(3, 2, min(N, 10**5))
    path.write_bytes("".join(map(FORMS[form].format, values)).encode() * (N // len(values)))


def reading(job: str, path: Path, peers: dict[str, Job]) -> Row:
    """Time `read_series` on a file."""
    return compare(job, partial(read_series, path), peers)
