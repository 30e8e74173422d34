"""Giving a figure its own copy of the notebook variables that it uses."""

import io
import pickle
from collections.abc import Callable
from types import CodeType, GeneratorType
from typing import Any

import cloudpickle
from ipywidgets import Widget
from matplotlib.artist import Artist

# Code cannot change, and a copy of it would forget its cell, which an error message quotes.
_SHARED = (Artist, Widget, CodeType, GeneratorType, io.IOBase)


def snapshot(function: Callable[..., Any]) -> Callable[..., Any]:
    """Return `function` with copies of the variables and notebook functions that it reaches.

    Later cells reuse names such as `X` and `ax`, and must not change a figure further up.
    cloudpickle already knows how to follow a function's references; the axes stay shared.
    """
    shared: list[Any] = []

    class Writer(cloudpickle.Pickler):
        def persistent_id(self, value: Any) -> int | None:
            if not isinstance(value, _SHARED):
                return None
            shared.append(value)
            return len(shared) - 1

    class Reader(pickle.Unpickler):
        def persistent_load(self, index: int) -> Any:
            return shared[index]

    file = io.BytesIO()
    Writer(file).dump(function)
    file.seek(0)
    return Reader(file).load()
