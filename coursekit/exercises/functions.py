"""Answers that are a function, tried on several seeded inputs."""

import copy
import inspect
import re
import warnings
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from coursekit.exercises.diagnoses import close, shaped_like, shown, wrong_factor, wrong_shape
from coursekit.exercises.errors import OVERFLOW, meaning
from coursekit.exercises.evaluation import Arguments, of_function
from coursekit.exercises.feedback import CORRECT, NOT_ATTEMPTED, REMARK, Result, named, wrong
from coursekit.exercises.question import Question
from coursekit.exercises.records import Record, pack_argument, unpack
from coursekit.exercises.reference import pasteable
from coursekit.exercises.search import Clock, result_of
from coursekit.exercises.search.pointing import point

DRAWS = 3  # In one draw, some quantity is often positive throughout, or never the largest.

# For `forbid`: other libraries' optimisers and finished models.
SOLVERS: tuple[str, ...] = (
    "sklearn",
    "statsmodels",
    "xgboost",
    "lightgbm",
    "cvxpy",
    "scipy.optimize",
)
SOLVERS += ("numpy.polyfit", "numpy.polynomial.fit", "scipy.stats.fit", "scipy.stats.linregress")


@dataclass
class Function(Question):
    """A function that returns a number or an array.

    `inputs` takes a random generator and yields tuples of arguments, and is drawn from three
    times. Yield a small one first, and vary the shapes. N is the length of the first array.
    `mistakes` maps a diagnosis to a function that makes the mistake. Where several results are
    right, `accept(result, *arguments)` decides. Feedback calls the result by `noun`.

    `keep` names the arguments that the task says to leave unchanged. `forbid` names what the
    answer may not call: a package, a module, a function or a class, as in "scipy.optimize" or
    "coursekit.Ridge". `seed` seeds the trials.
    """

    reference: Callable[..., Any]
    inputs: Callable[[np.random.Generator], Iterable[Arguments]]
    mistakes: Mapping[str, Callable[..., Any]] = field(default_factory=dict)
    accept: Callable[..., Any] | None = None
    noun: str = "result"
    rtol: float = 1e-6
    keep: Collection[str] = ()
    forbid: Collection[str] = ()
    seed: int = 0
    kind = "function"

    @cached_property
    def trials(self) -> list[Arguments]:
        """The arguments that every answer is tried on."""
        return self._drawn(np.random.default_rng(self.seed), DRAWS)

    @cached_property
    def fresh(self) -> list[Arguments]:
        """Further arguments, which decide no verdict but put a repair to the test."""
        return self._drawn(np.random.default_rng([self.seed, 1]), 2)

    def _drawn(self, rng: np.random.Generator, draws: int) -> list[Arguments]:
        """Return the inputs of several draws, with those that are not random only once."""
        trials = [tuple(trial) for _ in range(draws) for trial in self.inputs(rng)]
        return list({_identity(trial): trial for trial in trials}.values())

    @cached_property
    def expected(self) -> list[np.ndarray]:
        """What the reference returns in each trial."""
        return [outcome(self.reference, trial) for trial in self.trials]

    @cached_property
    def names(self) -> list[str]:
        """The names of the arguments that the trials give."""
        return list(inspect.signature(self.reference).parameters)[: max(map(len, self.trials))]

    def probe(self) -> Record:
        trials = [[pack_argument(argument) for argument in trial] for trial in self.trials]
        return {"kind": self.kind, "names": self.names, "trials": trials}

    def evaluate(self, answer: Any) -> Record:
        return of_function(answer, self.names, self.trials)  # A probe could hold no function.

    def _assess(self, record: Record) -> Result:
        if "unusable" in record:
            return named("Pass the function itself, with no brackets after its name.")
        outcomes = record["trials"]
        if "numbers" not in outcomes[-1]:
            if record["stub"]:
                return NOT_ATTEMPTED
            # A known mistake may give wrong numbers in most trials, and an error in a late one.
            pairs = zip(outcomes[:-1], self.expected)
            early = [shaped_like(unpack(trial["numbers"]), want) for trial, want in pairs]
            if len(self.failed(early)) > 2 and (cause := self.cause(early)):
                return named(cause)
            return self._failure(outcomes[-1], len(outcomes) - 1)
        actual = self.results(record)
        if failed := self.failed(actual):
            return NOT_ATTEMPTED if record["stub"] else self._diagnosis(actual, failed, outcomes)
        if call := next(filter(self._is_forbidden, record["calls"]), None):
            summary = "Your values are right, but this exercise is to work them out yourself."
            return named(summary, f"You call {re.sub(r'[.]_[^.]*', '', call)}")
        return self._remark(outcomes)

    def results(self, record: Record) -> list[np.ndarray]:
        """Return the result of each trial in a record."""
        pairs = zip(record["trials"], self.expected, strict=True)
        return [shaped_like(unpack(trial["numbers"]), want) for trial, want in pairs]

    def failed(self, actual: Sequence[np.ndarray]) -> list[int]:
        """Return the numbers of the trials with a wrong result."""
        cases = enumerate(zip(actual, self.expected, self.trials))
        return [k for k, case in cases if not self.is_right(*case)]

    def is_right(self, actual: np.ndarray, expected: np.ndarray, arguments: Arguments) -> bool:
        """Return whether a result will do."""
        if self.accept is None:
            return close(actual, expected, self.rtol)
        usable = actual.shape == expected.shape and np.isfinite(actual).all()
        return bool(usable and self.accept(actual, *arguments))

    def passes(self, function: Callable[..., Any], clock: Clock) -> bool:
        """Return whether an isolated copy of a function is right in every trial, in time."""
        for trial, want in zip(self.trials, self.expected):
            got = result_of(function, trial, clock.left) if clock.left > 0 else None
            if got is None or not self.is_right(shaped_like(got, want), want, trial):
                return False
        return True

    def _is_forbidden(self, call: str) -> bool:
        # A library's public name leaves out some of the modules that lead to its code.
        package, *path = (part.lstrip("_") for part in call.split("."))
        banned = (name.split(".") for name in self.forbid)
        ours = path[:1] == ["exercises"]
        return not ours and any(top == package and {*rest} <= {*path} for top, *rest in banned)

    def _remark(self, outcomes: list[Record]) -> Result:
        """Return the verdict on a function whose values are all right."""
        modified = [name for name in self.names if any(name in o["modified"] for o in outcomes)]
        for name in sorted(modified, key=lambda name: name not in self.keep):
            text = (
                f"function modifies its argument `{name}`, so the caller's copy changes too. "
                f"Operators such as `-=` work in place: write `{name} = {name} - …`, or "
                f"start with `{name} = {name}.copy()`."
            )
            if name in self.keep:
                return named(f"Your values are right, but your {text}")
            return Result("correct", f"{REMARK} your {text}")
        for got, want in zip((unpack(o["numbers"]) for o in outcomes), self.expected):
            if got.ndim > want.ndim:
                cure = "ravel" if want.ndim else "item"
                return Result(
                    "correct",
                    f"{REMARK} your {self.noun} has shape {got.shape}, not {want.shape}. An "
                    f"extra axis broadcasts when you least expect it: use `.{cure}()`.",
                )
        return CORRECT

    def _failure(self, outcome: Record, k: int) -> Result:
        """Return the verdict on a trial that gave no numbers."""
        trial = self.trials[k]
        if "nothing" in outcome:
            text = "Your function returns `None`. Did you forget `return`?"
            return wrong(text, self.example(trial) if k else "", diagnosed=True)
        if "unusable" in outcome:
            summary = f"Your {self.noun} should be a number or a rectangular array of numbers."
            if outcome["symbolic"]:
                summary = f"Your {self.noun} holds sympy symbols. Compute it from the arguments."
            example = self.example(trial, expected=self.expected[k])
            return wrong(summary, f"{example}\n\nYours is {outcome['unusable']}", True)
        if "endless" in outcome:
            why = "never ends: its turns bring it no nearer to stopping"
            why = why if outcome["endless"] else "does not seem to end, so it was stopped"
            summary = f"The loop at line {int(outcome['line'])} {why}. What should end it?"
            return wrong(summary, f"{outcome['code']}\n\n{self.example(trial)}", diagnosed=True)
        problem = f"{outcome['error']}: {outcome['text']}"
        if "line" not in outcome and outcome["error"] == "TypeError":
            return named(f"Your function should take `({', '.join(self.names)})`.", problem)
        known = meaning(problem)
        place = (
            "line {line}, in {function}\n    {code}\n".format(**outcome)
            if "line" in outcome
            else ""
        )
        detail = f"{place}{problem}\n\n{self.example(trial)}"
        return wrong(known or "Your code raised an error.", detail, diagnosed=bool(known))

    def _diagnosis(self, actual: list[np.ndarray], failed: list[int], outcomes: Any) -> Result:
        k = failed[0]
        example = self.example(self.trials[k], expected=self.expected[k], yours=actual[k])
        if cause := self.cause(actual):
            return named(cause, example)
        if shape := wrong_shape(actual, self.expected, self.noun):
            ranks = {(got.ndim == 0, want.ndim == 0) for got, want in zip(actual, self.expected)}
            return wrong(
                shape, example, diagnosed=ranks == {(False, True)} or "transposed" in shape
            )
        if not any(np.isfinite(actual[k]).all() for k in failed):
            warning = str(outcomes[k]["warning"])
            example += f"\n\nnumpy warns: {warning}" * bool(warning)
            extreme = all(re.search("overflow|zero.* log", outcomes[j]["warning"]) for j in failed)
            if extreme and len(actual) >= 2 * len(failed):
                return wrong(OVERFLOW, example, diagnosed=True)
            count = f"in {len(failed)} of {len(actual)} trials"
            return wrong(f"Your {self.noun} is not a finite number {count}. Here is one.", example)
        return wrong(self.undiagnosed(len(failed)), example)

    def undiagnosed(self, failures: int) -> str:
        """Return what is said when an example is all that we have."""
        return f"Your {self.noun} is wrong in {failures} of {len(self.trials)} trials. Here is one."

    def cause(self, actual: Sequence[np.ndarray]) -> str | None:
        """Name a listed mistake, or a wrong factor, that explains every trial."""
        for diagnosis, results in self.mistaken.items():
            pairs = ((np.nan_to_num(a), np.nan_to_num(b)) for a, b in zip(actual, results))
            if all(close(shaped_like(a, b), b, self.rtol) for a, b in pairs):
                return diagnosis
        # Overflow in an extreme trial must not hide a plain mistake in the ordinary ones.
        finite = [k for k, result in enumerate(actual) if np.isfinite(result).all()]
        got, want = ([arrays[k] for k in finite] for arrays in (actual, self.expected))
        trials = [self.trials[k] for k in finite]
        sizes = [next((len(a) for a in t if isinstance(a, np.ndarray)), 1) for t in trials]
        if len(finite) > 1 and (factor := wrong_factor(got, want, self.noun, self.rtol, sizes)):
            return factor
        if all(close(a.T, b, self.rtol) for a, b in zip(actual, self.expected)):
            return f"Your {self.noun} is transposed."
        return None

    @cached_property
    def mistaken(self) -> dict[str, list[np.ndarray]]:
        """What each listed mistake returns in each trial."""
        return {text: [_or_nan(f, t) for t in self.trials] for text, f in self.mistakes.items()}

    def wanted(self, arguments: Arguments) -> np.ndarray:
        """Return what the reference gives for any arguments."""
        return outcome(self.reference, arguments)

    def example(self, arguments: Arguments, **outputs: Any) -> str:
        """Return the arguments and some outputs, a line each."""
        rows = dict(zip(self.names, arguments)) | outputs
        indent = "\n" + " " * (max(map(len, rows), default=0) + 3)
        return "\n".join(
            f"{name:>{len(indent) - 4}} = " + shown(value).replace("\n", indent)
            for name, value in rows.items()
        )

    def explain(
        self, answer: Any, record: Record, verdict: Result, clock: Clock, trusted: Any = ()
    ) -> Result:
        return (
            point(self, answer, record, verdict, clock, trusted) if verdict.searchable else verdict
        )

    def right_answer(self) -> Any:
        return self.reference

    def wrong_answers(self) -> list[tuple[str, Any]]:
        return list(self.mistakes.items())

    def worked(self) -> str:
        return pasteable(self.reference)


def _identity(arguments: Arguments) -> tuple[Any, ...]:
    return tuple(a.tobytes() if isinstance(a, np.ndarray) else shown(a) for a in arguments)


def _or_nan(mistake: Callable[..., Any], arguments: Arguments) -> np.ndarray:
    try:
        return outcome(mistake, arguments)
    except (ValueError, ArithmeticError, IndexError):  # Such as a singular matrix.
        return np.array(np.nan)


def outcome(function: Callable[..., Any], arguments: Arguments) -> np.ndarray:
    """Return what one of our own functions gives for copies of the arguments."""
    with warnings.catch_warnings(action="ignore"):
        return np.array(function(*copy.deepcopy(arguments)), dtype=float)
