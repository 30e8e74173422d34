"""How the loops are compiled."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic, register_jitable
from numpy.typing import ArrayLike, DTypeLike, NDArray

_SOURCES = sorted(Path(__file__).parents[1].rglob("*.py"))
_VERSION = hashlib.sha256(b"".join(path.read_bytes() for path in _SOURCES)).hexdigest()[:12]


def compilable(function: Callable[..., Any]) -> Any:
    """Leave `function` as plain Python, but compile it into any kernel that calls it."""
    return register_jitable(error_model="numpy")(function)


def kernel(function: Callable[..., Any], **options: Any) -> Any:
    """Compile `function` on first use, and keep the machine code on disk if there is a place.

    A kernel checks no index, so its one caller checks the shapes. That caller always passes the
    same types, so processes that compile at the same time write the same files. A kernel starts no
    threads, so any thread or forked process may call it, which `parallel=True` would not allow.
    """
    # numba notices a change in the kernel's own file, but not in what it calls. It names the cache
    # after the function, so a name that changes with any source of the trees is never stale.
    function.__qualname__ += f"_{_VERSION}"
    options |= {"nogil": True, "error_model": "numpy"}
    try:
        return numba.njit(function, cache=True, **options)
    except RuntimeError:  # Neither the package's folder nor the user's cache can be written to.
        return numba.njit(function, **options)


def frozen(values: ArrayLike, dtype: DTypeLike | None = None) -> NDArray:
    """Return a read-only view, row by row. numba would compile afresh for each other layout."""
    view = np.ascontiguousarray(values, dtype).view()
    view.flags.writeable = False
    return view


def _add_pair(_context: Any, array: Any, index: Any, first: Any, second: Any) -> Any:
    """In a kernel, add `first` and `second` to the two fields of `array.flat[index]` at once.

    Building histograms is mostly this, and numba does not find the paired instruction by itself.
    """

    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        pair = ir.VectorType(ir.DoubleType(), 2)
        data = context.make_array(array)(context, builder, arguments[0]).data
        place = builder.gep(builder.bitcast(data, pair.as_pointer()), [arguments[1]])
        terms = ir.Constant(pair, None)
        for lane in range(2):
            terms = builder.insert_element(terms, arguments[2 + lane], ir.IntType(32)(lane))
        builder.store(builder.fadd(builder.load(place, align=8), terms), place, align=8)

    return numba.void(array, numba.intp, numba.float64, numba.float64), emit


add_pair: Any = intrinsic(_add_pair)


def _fetch(_context: Any, array: Any, index: Any) -> Any:
    """In a kernel, ask for `array.flat[index]` to be brought into the cache, and do not wait."""

    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        place = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        for_reading, keep_near, as_data = (cgutils.int32_t(n) for n in (0, 3, 1))
        kind = ir.FunctionType(ir.VoidType(), [place.type, *[cgutils.int32_t] * 3])
        prefetch = builder.module.declare_intrinsic("llvm.prefetch", [place.type], kind)
        builder.call(prefetch, [place, for_reading, keep_near, as_data])

    return numba.void(array, numba.intp), emit


fetch: Any = intrinsic(_fetch)
