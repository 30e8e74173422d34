"""One row of the table: our code and its peers, timed side by side."""

import gc
import math
import time
import tracemalloc
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

Job = Callable[[], Any]


@dataclass
class Row:
    """Times are in seconds and memory in bytes. `target` is the least ratio that we aim for."""

    job: str
    ours: float
    peer: str = ""
    theirs: float | None = None
    memory: float | None = None
    target: float | None = None
    note: str = ""


def compare(
    job: str, ours: Job, peers: Mapping[str, Job], target: float | None = None, note: str = ""
) -> Row:
    """Time our code and every peer, and return the row against the fastest peer."""
    times = {name: seconds(peer) for name, peer in peers.items()}
    best = min(times, key=times.__getitem__, default="")
    return Row(job, seconds(ours), best, times.get(best), peak_memory(ours), target, note)


def seconds(job: Job, budget: float = 0.2) -> float:
    """Return the least time of at least three runs. A job slower than three seconds runs once."""
    # BLAS and OpenMP threads spin for a while after a job, and would slow the next contestant.
    time.sleep(0.15)
    gc.collect()
    best, runs, deadline = math.inf, 0, time.perf_counter() + budget
    while runs < 3 or time.perf_counter() < deadline:
        began = time.perf_counter()
        job()
        best, runs = min(best, time.perf_counter() - began), runs + 1
        if best > 3:
            break
    return best


def peak_memory(job: Job) -> int:
    """Return the most memory that Python and numpy held for the job at one time."""
    tracemalloc.start()
    try:
        job()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
