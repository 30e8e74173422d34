"""Evaluating an answer: from the answer and a question's probe to a record of plain data.

Nothing here sees a reference, so it can run in a student's kernel while the judging happens
elsewhere. A probe holds only trial inputs or sample points.
"""

import copy
import itertools
import linecache
import time
import traceback
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from coursekit.exercises.diagnoses import shown
from coursekit.exercises.gaps import entries, has_gap, is_stub
from coursekit.exercises.programs import helpers
from coursekit.exercises.records import (
    MOST_NUMBERS,
    VERSION,
    Record,
    as_numbers,
    pack,
    unpack_argument,
)
from coursekit.exercises.watching import Endless, Watch, home, underlying

Arguments = tuple[Any, ...]


def evaluate(probe: Record, answer: Any) -> Record:
    """Return the record of an answer to the question that `probe` came from."""
    kind = probe["kind"]
    if kind == "steps":
        parts = probe["parts"]
        return of_steps(answer, {n: lambda part, n=n: evaluate(parts[n], part) for n in parts})
    if kind == "function":
        trials = [tuple(map(unpack_argument, trial)) for trial in probe["trials"]]
        return of_function(answer, probe["names"], trials)
    if has_gap(answer):
        return _record(kind, gap=True)
    if kind == "choice":
        single = isinstance(answer, list | tuple | set) and len(answer) == 1
        return _record(kind, text=str(*answer if single else [answer])[:300], shown=shown(answer))
    if kind == "formula":
        from coursekit.exercises.sampling import sample  # This alone needs sympy.

        return _record(kind, **sample(answer, probe["points"]))
    return _record(kind, **_numbers(answer))


def _record(kind: str, **fields: Any) -> Record:
    return {"version": VERSION, "kind": kind, **fields}


def _numbers(value: Any) -> Record:
    numbers = as_numbers(value)
    if numbers is not None:
        return {"numbers": pack(numbers)}
    symbolic = any(getattr(entry, "free_symbols", None) for entry in entries(value))
    return {"unusable": shown(value), "symbolic": symbolic}


def of_steps(answer: Any, evaluators: Mapping[str, Callable[[Any], Record]]) -> Record:
    """Return the record of every part, and which other parts each function calls."""
    if answer is ...:
        return _record("steps", gap=True)
    if not isinstance(answer, Mapping) or not set(answer) <= set(evaluators):
        return _record("steps", unusable=shown(answer))
    parts = {name: evaluator(answer.get(name, ...)) for name, evaluator in evaluators.items()}
    uses = {}
    for name, part in answer.items():
        called = list(helpers(part).values())
        uses[name] = [n for n in answer if n != name and any(answer[n] is f for f in called)]
    return _record("steps", parts=parts, uses=uses)


def of_function(answer: Any, names: Sequence[str], trials: Sequence[Arguments]) -> Record:
    """Return what a function does in each trial, up to the first that gives no numbers."""
    if answer is ...:
        return _record("function", gap=True)
    if not callable(answer):
        return _record("function", unusable=shown(answer))
    watch, outcomes, began = Watch(home(answer)), [], time.perf_counter()
    own = underlying(answer)
    watch.calls.add(f"{getattr(own, '__module__', '')}.{getattr(own, '__qualname__', '')}")
    for trial in trials:
        outcomes.append(_outcome(answer, names, trial, watch))
        if "numbers" not in outcomes[-1]:
            break
    if "gap" in outcomes[-1]:
        return _record("function", gap=True)
    seconds = (time.perf_counter() - began) / len(outcomes)
    # Only a slow answer has its time noted, so that the records of others repeat exactly.
    slow = {"seconds": round(seconds, 2)} if seconds > 0.1 else {}
    calls = sorted(watch.calls)
    return _record("function", trials=outcomes, stub=is_stub(answer), calls=calls, **slow)


def _outcome(answer: Any, names: Sequence[str], trial: Arguments, watch: Watch) -> Record:
    copies = copy.deepcopy(trial)
    with warnings.catch_warnings(record=True, action="always") as caught:
        try:
            with np.errstate(all="warn", under="ignore"):
                value = watch.run(answer, copies)
                if isinstance(value, Iterator):
                    value = watch.run(list, [itertools.islice(value, MOST_NUMBERS + 1)])
        except NotImplementedError:
            return {"gap": True}
        except Endless as loop:
            code = linecache.getline(loop.filename, loop.line).strip()
            return {"endless": loop.stuck, "line": loop.line, "code": code}
        except (Exception, SystemExit) as error:  # Not KeyboardInterrupt: that is the student's.
            return _crash(error, watch)
    if has_gap(value):
        return {"gap": True}
    if value is None:
        return {"nothing": True}
    modified = [name for name, old, new in zip(names, trial, copies) if _differ(old, new)]
    faults = [str(w.message) for w in caught or [] if w.category is RuntimeWarning]
    return _numbers(value) | {"modified": modified, "warning": faults[0][:200] if faults else ""}


def _differ(old: Any, new: Any) -> bool:
    if not isinstance(old, np.ndarray | list):
        return False
    return not np.array_equal(old, new, equal_nan=np.asarray(old).dtype.kind == "f")


def _crash(error: BaseException, watch: Watch) -> Record:
    places = list(traceback.walk_tb(error.__traceback__))
    record: Record = {"error": type(error).__name__, "text": str(error)[:500]}
    for frame, line in places:
        if frame.f_globals.get("__name__") == watch.home:
            code = linecache.getline(frame.f_code.co_filename, line).strip()
            record |= {"line": line, "code": code, "function": frame.f_code.co_name}
    return record
