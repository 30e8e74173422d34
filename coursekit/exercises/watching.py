"""Running a student's code under watch, to stop an endless loop and to see what it calls.

This uses Python's tracing hook, because a browser has no threads, signals or processes.
"""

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

WHILE_SECONDS = 10.0
FOR_SECONDS = 60.0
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
            return self._follow() if _JUMPS_BACK.intersection(frame.f_code.co_code[::2]) else None
        caller = frame.f_back
        if self.seconds is None and caller:
            wrapper = caller.f_code.co_freevars and caller.f_code.co_flags & inspect.CO_VARARGS
            if self._is_own(caller) or (wrapper and self._is_own(caller.f_back)):
                self.calls.add(f"{frame.f_globals.get('__name__')}.{frame.f_code.co_qualname}")
        return None

    def _follow(self) -> Any:
        """Return a tracer for one frame, which looks up each time that a loop turns."""
        last = -1
        states: dict[int, Any] = {}
        counts: dict[int, int] = {}

        def traced(frame: FrameType, event: str, _: Any) -> Any:
            nonlocal last
            place, before = frame.f_lasti, last
            last = place
            if event != "line" or place > before:
                return traced
            if self.seconds is not None:
                if spent() - self._began > self.seconds:
                    raise Endless
                return traced
            counts[place] = count = counts.get(place, 0) + 1
            if count > 100 and (count < 1024 or count % 1024 < 2):
                self._inspect(frame, count, states)
            return traced

        return traced

    def _inspect(self, frame: FrameType, turns: int, states: dict[int, Any]) -> None:
        code, place = frame.f_code, frame.f_lasti
        around = [loop for loop in _loops(code) if loop.first <= place <= loop.last]
        if not around:
            return
        whiles = [loop for loop in around if loop.is_while]
        elapsed = spent() - self._began
        if whiles and around[0].is_while and turns >= 1024:
            state = _state(frame) if turns <= 2**16 else None
            if state is not None and states.get(place) == state:
                raise Endless(code.co_filename, whiles[0].line, stuck=True)
            states[place] = state
        if elapsed > (WHILE_SECONDS if whiles else FOR_SECONDS):
            raise Endless(code.co_filename, (whiles or around)[0].line)


@dataclass(frozen=True)
class _Loop:
    first: int
    last: int
    line: int
    is_while: bool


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


def _state(frame: FrameType) -> bytes | None:
    """Return all that the next turn of a loop depends on, or None if that cannot be told."""
    names = frame.f_code.co_names
    if _OUTSIDE.intersection(names):
        return None
    read = [frame.f_globals[name] for name in names if name in frame.f_globals]
    values = [*frame.f_locals.values(), *read]
    try:
        return pickle.dumps([v for v in values if not (callable(v) or inspect.ismodule(v))])
    except Exception:
        return None
