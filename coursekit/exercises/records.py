"""Numbers as plain data, which strict JSON can hold."""

import contextlib
import math
from typing import Any

import numpy as np

Record = dict[str, Any]

VERSION = 1
MOST_NUMBERS = 1_000_000


def as_numbers(answer: Any) -> np.ndarray | None:
    """Return an answer as an array of floats, or None if it is anything else."""
    try:
        numbers = np.array(_without_text(answer))
        if numbers.dtype.kind == "c":  # As `np.linalg.eig` and `np.roots` may give real numbers.
            numbers = np.real_if_close(numbers, tol=1e6)
        if numbers.dtype.kind in "cSU" or numbers.size > MOST_NUMBERS:
            return None
        if numbers.dtype == object and any(entry is None for entry in numbers.flat):
            return None
        return numbers.astype(float)
    except (TypeError, ValueError, ArithmeticError, RecursionError):
        return None


def _without_text(answer: Any) -> Any:
    if isinstance(answer, str):
        top, slash, bottom = answer.replace("−", "-").partition("/")
        return float(top) / float(bottom if slash else 1)
    if not isinstance(answer, list | tuple):
        return answer
    parts = [_without_text(part) for part in answer]
    with contextlib.suppress(ValueError):
        if len({np.shape(part) for part in parts}) > 1:  # Such as [1.0, np.array([2.0])].
            return [np.squeeze(part) for part in parts]
    return parts


def pack(array: np.ndarray) -> Record:
    """Return an array as plain data."""
    values = [x if math.isfinite(x) else str(x) for x in array.ravel().tolist()]
    return {"shape": list(array.shape), "values": values}


def unpack(record: Record) -> np.ndarray:
    """Return the array of floats that `pack` was given."""
    if math.prod(max(n, 1) for n in record["shape"][:64]) > MOST_NUMBERS:
        raise ValueError("the array is too large")  # Even an empty one may have endless rows.
    return np.array([float(x) for x in record["values"]]).reshape(record["shape"])


def pack_argument(value: Any) -> Record:
    """Return an argument of a trial as plain data."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, np.ndarray) and value.dtype.kind in "bif":
        return {value.dtype.name: pack(value)}
    if isinstance(value, list | tuple):
        return {type(value).__name__: [pack_argument(part) for part in value]}
    if isinstance(value, float):
        return {"float": repr(value)}
    if value is None or isinstance(value, int | str):
        return {"plain": value}
    raise TypeError(
        f"A trial input of type {type(value).__name__} cannot be handed out as data. "
        "Use numbers, strings, arrays and lists."
    )


def unpack_argument(record: Record) -> Any:
    """Return the argument that `pack_argument` was given."""
    ((kind, data),) = record.items()
    if kind in ("list", "tuple"):
        parts = [unpack_argument(part) for part in data]
        return parts if kind == "list" else tuple(parts)
    if kind == "plain":
        return data
    return float(data) if kind == "float" else unpack(data).astype(kind)
