"""Sharing a job between threads, which run side by side while they are inside compiled code."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Self

WORK_PER_THREAD = 300_000  # With fewer steps than this, waking a thread costs more than it saves.


class Team:
    """The calling thread and, if `work` steps are worth sharing, up to `n_jobs` − 1 others.

    `n_jobs=None` means every core, or OMP_NUM_THREADS if that is set, as it is in joblib's workers.
    """

    def __init__(self, n_jobs: int | None = 1, work: float = 0) -> None:
        worthwhile = int(work // WORK_PER_THREAD)
        self.size = min(worthwhile, _allowed(n_jobs)) if worthwhile > 1 else 1
        self._others = ThreadPoolExecutor(self.size - 1) if self.size > 1 else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._others:
            self._others.shutdown()

    def shares(self, length: int) -> list[slice]:
        """Cut range(length) into one slice for each thread."""
        n = self.size
        return [slice(k * length // n, (k + 1) * length // n) for k in range(n)]

    def map(self, job: Callable[[Any], Any], items: Sequence[Any]) -> list[Any]:
        """Return `job(item)` for each item, in order."""
        if self._others is None:
            return [job(item) for item in items]
        results = []
        for first in range(0, len(items), self.size):
            mine, *theirs = items[first : first + self.size]
            futures = [self._others.submit(job, item) for item in theirs]
            results += [job(mine), *(future.result() for future in futures)]
        return results


def _allowed(n_jobs: int | None) -> int:
    from joblib import cpu_count  # Only large jobs need it, and it respects a container's limits.

    if n_jobs is None:
        limit = os.environ.get("OMP_NUM_THREADS", "")
        return max(int(limit), 1) if limit.isdecimal() else cpu_count()
    return n_jobs if n_jobs > 0 else max(cpu_count() + 1 + n_jobs, 1)
