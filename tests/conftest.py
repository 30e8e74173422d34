import inspect
import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

NIST = Path(__file__).parents[2] / "shared" / "nist"


@pytest.fixture
def nist():
    """Give a function from the name of a NIST reference set to its table and certified values."""
    if not NIST.exists():
        pytest.skip("the NIST reference sets are not in ../shared/nist")
    certified = json.loads((NIST / "certified.json").read_text("utf-8"))
    return lambda name: (
        pd.read_csv(NIST / f"{name}.csv"),
        certified[name],
    )


class _Executed(set):
    def __contains__(self, function):
        return super().__contains__(inspect.unwrap(function).__code__)


@pytest.fixture
def executed():
    """Give a function that runs a job, such that `f in executed(job)` if the job called `f`."""

    def watch(job):
        seen, before = _Executed(), sys.getprofile()
        sys.setprofile(lambda frame, event, _: event == "call" and seen.add(frame.f_code))
        try:
            job()
        finally:
            sys.setprofile(before)
        return seen

    return watch


@pytest.fixture
def uncompiled(monkeypatch):
    """Give a function that has Python run a module's kernel, so that its calls can be watched."""

    def with_fields(value):
        return value.view(np.recarray) if np.dtype(getattr(value, "dtype", float)).names else value

    def replace(module, name):
        kernel = getattr(module, name)

        def run(*arguments):
            with np.errstate(all="ignore"):  # As in a kernel.
                return kernel.py_func(*map(with_fields, arguments))

        monkeypatch.setattr(module, name, run)

    return replace
