"""Reading and describing a series, and the likelihoods of lecture 4."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

from benchmarks import problems
from benchmarks.timing import Job, Row, compare, seconds
from coursekit import likelihood
from coursekit.series import read_series
from coursekit.statistics import histogram, moments

LINES = 10**7
FORMS = {
    "as np.savetxt writes": "{:.18e}\n",
    "5 decimals": "{:.5f}\n",
    "padded, Windows line ends": "{:14.6e}\r\n",
    "a space after each number": "{:.5f} \n",
    "a comment on every line": "{:.5f} # ok\n",
}

# tracemalloc cannot see what polars allocates, so a fresh process reports its resident size.
_RESIDENT = """
import sys, threading, time, psutil
from coursekit.series import read_series
process = psutil.Process()
sizes = [process.memory_info().rss]
def watch():
    while True:
        sizes.append(process.memory_info().rss)
        time.sleep(0.0005)
threading.Thread(target=watch, daemon=True).start()
values = read_series(sys.argv[1])
print(max(*sizes, process.memory_info().rss) - sizes[0])
"""


def rows() -> Iterator[Row]:
    """Yield the reader's rows, and then those of the statistics."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "series.txt"
        yield against_loadtxt(path, 500, "5 decimals")
        for form in FORMS:
            yield against_loadtxt(path, LINES, form)
    for label, N, d, kind in problems.cases():
        X = problems.regression(N, d, kind)[0]
        # The statistics see one long series, for which correlated columns are nothing special.
        if kind != "correlated":
            v = X[:, -1].copy() if N < 1000 else X.ravel()
            yield from describing(v, f"{len(v):,} values" + f", {kind}" * (kind != "plain"))
        if kind in ("plain", "correlated"):
            mu, covariance = X.mean(axis=0), np.cov(X.T)
            yield compare(
                f"log_multivariate_gaussian, {label}",
                partial(likelihood.log_multivariate_gaussian, X, mu, covariance),
                {"scipy": partial(stats.multivariate_normal.logpdf, X, mu, covariance)},
            )


def write(path: Path, N: int, form: str) -> None:
    """Write a file of N lines."""
    values = np.random.default_rng(2027).normal(3, 2, min(N, 10**5))
    path.write_bytes("".join(map(FORMS[form].format, values)).encode() * (N // len(values)))


def reading(job: str, path: Path, peers: dict[str, Job]) -> Row:
    """Time `read_series` on a file, and measure the growth of a process that reads it."""
    row = compare(job, partial(read_series, path), peers)
    row.memory = int(subprocess.check_output([sys.executable, "-c", _RESIDENT, path]))
    return row


def against_loadtxt(path: Path, N: int, form: str) -> Row:
    """Time a file of N lines against np.loadtxt. pandas checks less, and is given in the note."""
    write(path, N, form)
    peers: dict[str, Job] = {"np.loadtxt": partial(np.loadtxt, path)}
    row = reading(f"read_series, {N:,} lines, {form}", path, peers)
    if N == LINES and row.memory:
        comment = "#" if "#" in FORMS[form] else None
        pandas = seconds(partial(pd.read_csv, path, header=None, comment=comment))
        row.target = 3
        row.note = (
            f"memory {row.memory / (8 * N):.1f} × the array; "
            f"pandas takes {pandas / row.ours:.1f} times our time"
        )
    return row


def describing(v: np.ndarray, label: str) -> Iterator[Row]:
    """Yield a row for each function of one series."""
    jobs = {
        "moments": (lambda: moments(v), "scipy", lambda: stats.describe(v)),
        "fit_gaussian": (lambda: likelihood.fit_gaussian(v), "scipy", lambda: stats.norm.fit(v)),
        "fit_laplace": (lambda: likelihood.fit_laplace(v), "scipy", lambda: stats.laplace.fit(v)),
    }
    if label.endswith("values"):  # The rest do the same arithmetic whatever the values are.
        k = np.abs(v).round()
        jobs |= {
            "histogram": (
                lambda: histogram(v, -6, 6, 200),
                "numpy, which it calls",
                lambda: np.histogram(v, 200, (-6, 6), density=True),
            ),
            "log_gaussian": (
                lambda: likelihood.log_gaussian(v, 1, 2),
                "scipy",
                lambda: stats.norm.logpdf(v, 1, 2),
            ),
            "log_laplace": (
                lambda: likelihood.log_laplace(v, 1, 2),
                "scipy",
                lambda: stats.laplace.logpdf(v, 1, 2),
            ),
            "log_poisson": (
                lambda: likelihood.log_poisson(k, 2),
                "scipy",
                lambda: stats.poisson.logpmf(k, 2),
            ),
        }
    for name, (ours, peer, theirs) in jobs.items():
        yield compare(f"{name}, {label}", ours, {peer: theirs})
