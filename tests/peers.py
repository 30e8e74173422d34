import importlib
import sys

import pytest


def peer(name):
    """Return XGBoost or LightGBM, or skip on a Mac that cannot load it."""
    try:
        return importlib.import_module(name)
    except (OSError, ValueError):  # XGBoost's own error is a ValueError.
        if sys.platform != "darwin":
            raise
        pytest.skip(f"{name} needs libomp: brew install libomp", allow_module_level=True)
