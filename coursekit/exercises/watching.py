"""Running a student's code under watch, to stop an endless loop and to see what it calls.

This uses Python's tracing hook, because a browser has no threads, signals or processes.
"""

import ast
import dis
import functools
import inspect
import linecache
import pickle
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from types import CodeType, FrameType
from typing import Any

import numpy as np

# A loop that may only be slow gets this long. A web page gives up on its worker after 30 s.
LOOP_SECONDS = 20.0 if sys.platform == "emscripten" else 60.0
# The processor's time, so that a busy machine stops nothing early. A browser does not keep it.
spent = time.perf_counter if sys.platform == "emscripten" else time.process_time
# A loop that waits for one of these can end although none of its variables changes.
_OUTSIDE = {"time", "perf_counter", "monotonic", "process_time", "now", "random", "next", "pop"}
_JUMPS_BACK = {code for name, code in dis.opmap.items() if "BACKWARD" in name}


class Endless(BaseException):
    """Ends a loop. It is no `Exception`, so that the student's own handlers let it through."""

    def __init__(self, filename: str = "", line: int = 0, stuck: bool = False) -> None:
        self.filename, self.line, self.stuck = filename, line, stuck


def underlying(answer: Any) -> Any:
    """Return the plain function behind a partial, a method or a callable object, if any."""
    while isinstance(answer, functools.partial):
        answer = answer.func
    if not inspect.isroutine(answer) and callable(answer):
        answer = getattr(answer, "pyfunc", None) or inspect.unwrap(answer)
    if not inspect.isroutine(answer) and callable(answer):
        answer = type(answer).__call__
    return getattr(answer, "__func__", answer)


def home(answer: Any) -> str | None:
    """Return the name of the module whose code counts as the student's."""
    return getattr(inspect.unwrap(underlying(answer)), "__globals__", {}).get("__name__")


@dataclass
class Watch:
    """Runs the code of the module `home`. With `seconds`, any loop is stopped after that long."""

    home: str | None
    seconds: float | None = None
    calls: set[str] = field(default_factory=set)
    _began: float = 0.0

    def run(self, function: Callable[..., Any], arguments: Any) -> Any:
        """Return what the function returns, or raise `Endless`."""
        before, self._began = sys.gettrace(), spent()
        sys.settrace(self._entered)
        try:
            return function(*arguments)
        finally:
            sys.settrace(before)

    def _is_own(self, frame: FrameType | None) -> bool:
        return frame is not None and frame.f_globals.get("__name__") == self.home

    def _entered(self, frame: FrameType, event: str, _: Any) -> Any:
        if self._is_own(frame):
            if self.seconds is not None and spent() - self._began > self.seconds:
                raise Endless
            if not _JUMPS_BACK.intersection(frame.f_code.co_code[::2]):
                return None
            # `while True: pass` can be a single jump to itself, which never starts a line.
            frame.f_trace_opcodes = any(loop.first == loop.last for loop in _loops(frame.f_code))
            return self._follow()
        if self.seconds is not None and frame.f_code.co_name == "lstsq":
            # Given NaN, LAPACK complains straight to the terminal, where no redirection reaches.
            for name in frame.f_code.co_varnames[:2]:
                np.asarray_chkfinite(frame.f_locals[name])
        caller = frame.f_back
        if self.seconds is None and caller:
            wrapper = caller.f_code.co_freevars and caller.f_code.co_flags & inspect.CO_VARARGS
            if self._is_own(caller) or (wrapper and self._is_own(caller.f_back)):
                self.calls.add(f"{frame.f_globals.get('__name__')}.{frame.f_code.co_qualname}")
        return None

    def _follow(self) -> Any:
        """Return a tracer for one frame, which looks up each time that a loop turns."""
        last = -1
        states: dict[_Loop, set[int]] = {}
        counts: dict[int, int] = {}

        def traced(frame: FrameType, event: str, _: Any) -> Any:
            nonlocal last
            place, before = frame.f_lasti, last
            last = place
            if event not in ("line", "opcode") or place > before:
                return traced
            if self.seconds is not None:
                if spent() - self._began > self.seconds:
                    raise Endless
                return traced
            counts[place] = count = counts.get(place, 0) + 1
            for left in [loop for loop in states if not loop.holds(place, before)]:
                del states[left]  # An inner loop may well repeat itself when it starts again.
            if count > 10 and (count < 1024 or count % 1024 < 2):
                self._inspect(frame, before, count, states)
            return traced

        return traced

    def _inspect(self, frame: FrameType, before: int, turns: int, states: Any) -> None:
        code = frame.f_code
        around = [loop for loop in _loops(code) if loop.holds(frame.f_lasti, before)]
        if not around:
            return
        loop = around[0]
        if loop.is_while and turns >= 1024 and (state := _state(frame, loop.line)) is not None:
            if state in states.setdefault(loop, set()):
                raise Endless(code.co_filename, loop.line, stuck=True)
            states[loop].add(state)
        if spent() - self._began > LOOP_SECONDS:
            whiles = [loop for loop in around if loop.is_while]
            raise Endless(code.co_filename, (whiles or around)[0].line)


@dataclass(frozen=True)
class _Loop:
    first: int
    last: int
    line: int
    is_while: bool

    def holds(self, target: int, origin: int) -> bool:
        return self.first <= target and origin <= self.last


@functools.lru_cache(maxsize=64)
def _loops(code: CodeType) -> list[_Loop]:
    """Return the loops in some code, innermost first."""
    steps = list(dis.get_instructions(code))
    loops = []
    for jump in steps:
        if "BACKWARD" in jump.opname and "NO_INTERRUPT" not in jump.opname:
            body = [s for s in steps if jump.argval <= s.offset and s.opname != "EXTENDED_ARG"]
            lines = [s.positions.lineno for s in body if s.offset <= jump.offset and s.positions]
            line = min(filter(None, lines), default=code.co_firstlineno)
            is_while = body[0].opname != "FOR_ITER"
            if is_while and linecache.getline(code.co_filename, line - 1).strip() == "while True:":
                line -= not linecache.getline(code.co_filename, line).lstrip().startswith("while")
            loops.append(_Loop(jump.argval, jump.offset, line, is_while))
    return sorted(loops, key=lambda loop: loop.last - loop.first)


def _names(node: ast.AST) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}


def _changed(statement: ast.stmt) -> set[str]:
    """Return the names that a statement may change, by assigning to them or by a bare call."""
    parts: list[Any] = list(ast.walk(statement))
    writes = (p for p in parts if isinstance(getattr(p, "ctx", None), ast.Store | ast.Del))
    calls = (p for p in parts if isinstance(p, ast.Expr))
    return set().union(*map(_names, [*writes, *calls]))


@functools.lru_cache(maxsize=64)
def _deciding(source: str, line: int) -> set[str] | None:
    """Return the names that decide when a `while` loop ends, or None if that cannot be told."""
    try:
        nodes = list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError):
        return None
    loops = [node for node in nodes if isinstance(node, ast.While) and node.lineno == line]
    if not loops or any(
        isinstance(n, ast.Try | ast.Yield | ast.Global | ast.Nonlocal) for n in nodes
    ):
        return None
    names = _names(loops[0].test)
    for statement in loops[0].body * len(loops[0].body):  # Until no more names can be found.
        ends = any(isinstance(n, ast.Break | ast.Return | ast.Raise) for n in ast.walk(statement))
        if ends or _changed(statement) & names:
            names |= _names(statement)
    return names


def _state(frame: FrameType, line: int) -> int | None:
    """Return a hash of all that a loop's end depends on, or None if that cannot be told."""
    names = frame.f_code.co_names
    if _OUTSIDE.intersection(names):
        return None
    known = {name: frame.f_globals[name] for name in names if name in frame.f_globals}
    known |= frame.f_locals
    deciding = _deciding("".join(linecache.getlines(frame.f_code.co_filename)), line)
    # A function defined here can read any variable.
    inner = f"{frame.f_code.co_qualname}.<locals>"
    if deciding is None or any(
        getattr(known.get(name), "__qualname__", "").startswith(inner) for name in deciding
    ):
        deciding = set(known)
    values = [value for name, value in known.items() if name in deciding]
    try:
        return hash(pickle.dumps([v for v in values if not (callable(v) or inspect.ismodule(v))]))
    except Exception:
        return None
