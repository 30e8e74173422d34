"""Pointing to the slip in a wrong function: which searches to try, and what to say."""

import contextlib
import inspect
from collections.abc import Collection
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from coursekit.exercises.diagnoses import close, shaped_like
from coursekit.exercises.feedback import Result, listed, named
from coursekit.exercises.programs import (
    Program,
    Unavailable,
    constants,
    isolated,
    outside,
    quietly,
    read,
    unused,
)
from coursekit.exercises.records import Record
from coursekit.exercises.search import Clock, result_of
from coursekit.exercises.search.edits import Edit
from coursekit.exercises.search.repairs import Case, Search, is_data, lost, pointed
from coursekit.exercises.search.shrinking import shrink
from coursekit.exercises.watching import spent

if TYPE_CHECKING:
    from coursekit.exercises.functions import Function

SLOW = 0.15  # Code that takes this many seconds over a trial is not run again.


def point(
    question: "Function",
    answer: Any,
    record: Record,
    verdict: Result,
    clock: Clock,
    trusted: Collection[Any],
) -> Result:
    """Return a wrong verdict with the best explanation that can be found in time."""
    with quietly():
        hunt = _Hunt(question, answer, record, clock, trusted)
        if found := hunt.slip(verdict.diagnosed):
            return replace(found, detail=f"{found.detail}\n\n{verdict.detail}".strip())
        return verdict if verdict.diagnosed else hunt.shrunk(verdict)


class _Hunt:
    def __init__(
        self, question: "Function", answer: Any, record: Record, clock: Clock, trusted: Any
    ) -> None:
        self.question, self.answer, self.clock = question, answer, clock
        outcomes = record["trials"]
        self.actual = question.results(record) if "numbers" in outcomes[-1] else []
        self.failed = question.failed(self.actual) if self.actual else [len(outcomes) - 1]
        self.endless = "endless" in outcomes[-1]
        self.seconds = record.get("seconds", 0.0)
        self.options: list[Edit] = []
        self.done = -1  # The highest cost of the single edits that have been tried.
        self.copy: Any = None
        self.program: Program | None = None
        self.reference: Program | None = None
        with contextlib.suppress(Unavailable):
            self.reference = read(question.reference)
        with contextlib.suppress(Unavailable):
            if self.seconds < SLOW or self.endless:
                self.copy = isolated(answer)
                self.program = read(answer, trusted)

    def slip(self, diagnosed: bool) -> Result | None:
        """Return the verdict of the first search that succeeds, trying the surest first."""
        search = self._search()
        found = search and (self._single(search, 3, 0.6) or self._apart_from_overflow())
        if found or diagnosed:
            return found or None
        if not search:
            return self._notebook_variable() or self._unused_argument() or self._lost()
        return (
            self._notebook_variable()
            or self._repeated(search)
            or self._one_line(search)
            or self._unused_argument()
            or self._pair(search, 3, 3, 0.5)
            or self._single(search, 9, 0.4)
            or self._lost()
            or self._and_a_known_cause(search)
            or self._pair(search, 60, 1, 1)
        )

    def _search(self, excused: Collection[int] = ()) -> Search | None:
        if self.program is None:
            return None
        question = self.question
        count = len(question.trials)
        failing = [k for k in self.failed if k not in excused]
        # Edits meet a small failing trial first, but not the hand-made one, which many would pass.
        small = [k for k in failing if k and sum(map(np.size, question.trials[k])) < 200]
        first = (small or failing)[0]
        cases = []
        for k, arguments in enumerate([*question.trials, *question.fresh]):
            if self.clock.left < 0:
                return None
            if k not in excused and not (excused and k >= count and _is_extreme(arguments)):
                want = question.expected[k] if k < count else question.wanted(arguments)
                is_right = partial(question.is_right, expected=want, arguments=arguments)
                cases.append((k != first, Case(arguments, want, is_right)))
        ordered = [case for _, case in sorted(cases, key=lambda pair: pair[0])]
        began = spent()
        question.wanted(ordered[0].arguments)
        if not self.endless:
            result_of(self.copy, ordered[0].arguments, SLOW)
        usual = spent() - began
        search = Search(self.program, ordered, self.clock, 0.003 + 4 * usual)
        if self.reference:
            search.constants = constants(self.reference.tree)
        if search.passes(
            self.program.tree
        ):  # The source is stale, or the notebook has a part in it.
            return None
        self.options = self.options or search.edits(self.program.tree)
        zeros = [
            k for k in self.failed if any(type(a) is float and not a for a in question.trials[k])
        ]
        search.special = next((cases[k][1] for k in zeros if k != first and not excused), None)
        return search

    def _said(self, found: list[Edit], joint: str, opening: str = "") -> Result | None:
        if not found or self.program is None:
            return None
        sentences, lines = [], []
        for edit in found:
            slip, line = pointed(self.program, edit)
            owner: Any = self.program.tree.body[edit.path[0][1] or 0]
            helper = f" of `{owner.name}`" if edit.path[0][1] else ""
            sentences.append(f"ine {edit.line}{helper}: look at {slip}" + "." * (slip[-1] != "?"))
            lines.append(line)
        summary = f"{opening}L" + f" {joint}".join(dict.fromkeys(sentences))
        return named(summary, "\n".join(dict.fromkeys(lines)))

    def _single(self, search: Search, dearest: int, share: float) -> Result | None:
        options = [edit for edit in self.options if self.done < edit.cost <= dearest]
        self.done = dearest
        return self._said(search.one(options, self.clock.share(share)), "Or else l")

    def _apart_from_overflow(self) -> Result | None:
        """Look for a likely edit that mends the ordinary trials, if not the extreme ones."""
        broken = [k for k in self.failed if self.actual and not np.isfinite(self.actual[k]).all()]
        extreme = [k for k in broken if _is_extreme(self.question.trials[k])]
        if not 0 < len(extreme) < len(self.failed) or not (search := self._search(extreme)):
            return None
        likely = [edit for edit in self.options if edit.cost <= 1]
        found = self._said(search.one(likely, self.clock.share(0.3))[:1], "")
        more = "Apart from that, it is not finite on some extreme inputs."
        return found and replace(found, summary=f"{found.summary} {more}")

    def _repeated(self, search: Search) -> Result | None:
        found = search.repeated(self.options, self.clock.share(0.3))
        return self._said(found[:3], "L", "The same slip occurs more than once. ")

    def _pair(self, search: Search, firsts: int, dearest: int, share: float) -> Result | None:
        found = search.two(search.promising()[:firsts], dearest, self.clock.share(share))
        # Two edits of one line often undo a single slip, so they are not counted.
        apart = len({edit.line for edit in found}) == 2
        found.sort(key=lambda edit: edit.line)
        return self._said(found, "L", "There are two slips. " * apart)

    def _one_line(self, search: Search) -> Result | None:
        """Find the one faulty line, if there is one, and then look harder at that line alone."""
        if self.reference is None:
            return None
        grafted = search.one_line(self.reference, self.clock.share(0.3))
        if not (line := self._said(grafted, "")):
            return None
        search.within = grafted[0].path
        self.options = search.edits(search.program.tree)
        if closer := self._single(search, 9, 0.4) or self._pair(search, 6, 3, 0.5):
            return closer
        kind = self._unused_argument() or self._lost()
        return replace(line, summary=f"{line.summary} {kind.summary}") if kind else line

    def _and_a_known_cause(self, search: Search) -> Result | None:
        """Look for a likely edit after which only a listed mistake or a plain factor is left."""
        question = self.question
        k = next(k for k, t in enumerate(question.trials) if t is search.cases[0].arguments)
        known = [results[k] for results in question.mistaken.values()]
        known += [factor * question.expected[k] for factor in (-1, 2, 0.5)]
        for edit, result in search.tried:
            # Other edits can wreck a line, and so make a mistake that the student did not.
            likely = edit.cost == 0
            if likely and self.clock.left > 0 and any(close(result, x, 1e-6) for x in known):
                function = search.program.build(edit.apply(search.program.tree))
                results: Any = [result_of(function, t, search.patience) for t in question.trials]
                if all(r is not None for r in results) and (cause := question.cause(results)):
                    found = self._said([edit], "", "There are two slips. ")
                    return found and replace(found, summary=f"{found.summary} {cause}")
        return None

    def _ignored(self) -> list[str]:
        """Return the arguments that the reference needs, and the answer never reads."""
        reference = self.question.reference
        if not (inspect.isfunction(self.answer) and inspect.isfunction(reference)):
            return []
        places = set(unused(self.answer)) - set(unused(reference))
        names = self.answer.__code__.co_varnames
        return [names[k] for k in sorted(places) if k < len(self.question.names)]

    def _notebook_variable(self) -> Result | None:
        if not (ignored := self._ignored()):
            return None
        data = [name for name, value in outside(self.answer).items() if is_data(value)]
        if not data:
            return None
        return named(
            f"Your function reads {listed(data)} from the notebook, and never uses its argument "
            f"{listed(ignored)}. It must work for whatever it is given."
        )

    def _unused_argument(self) -> Result | None:
        if self.actual and (ignored := self._ignored()):
            return named(
                f"Your function never uses {listed(ignored)}, but the result depends on it."
            )
        return None

    def _lost(self) -> Result | None:
        question = self.question
        pairs = list(zip(question.trials, self.actual))[::-1]
        if not pairs or self.reference is None or self.clock.left < 0:
            return None
        if self.copy:
            more = [
                (t, result_of(self.copy, t, SLOW))
                for t in question.fresh[:4]
                if self.clock.left > 0
            ]
            pairs += [(t, got) for t, got in more if got is not None]
        # Many slips give NaN, or always the same number, so these tell us nothing.
        finite = [(t, got) for t, got in pairs if np.isfinite(got).all()]
        if len({got.tobytes() for _, got in finite}) < 3:
            return None
        if any(
            all(np.array_equal(t[k], got) for t, got in finite) for k in range(len(pairs[0][0]))
        ):
            return None
        cases = [Case(t, got, partial(close, expected=got, rtol=1e-7)) for t, got in finite]
        words = lost(self.reference, cases, self.clock.share(0.5))
        return (
            named(f"Your results are those of a right solution with one slip: {words}.")
            if words
            else None
        )

    def shrunk(self, verdict: Result) -> Result:
        """Return the verdict with the smallest example that still fails."""
        if not self.actual or self.copy is None:
            return verdict
        question, k = self.question, self.failed[0]
        if (
            self.actual[k].shape != question.expected[k].shape
            or not np.isfinite(self.actual[k]).all()
        ):
            return verdict
        outputs = {"expected": question.expected[k], "yours": self.actual[k]}
        clock = Clock(min(self.clock.left, 0) + 0.25)
        reference = self.reference and self.reference.build(self.reference.tree)

        def fails(arguments: Any) -> bool:
            want = result_of(reference, arguments, clock.left) if reference else None
            got = None if want is None else result_of(self.copy, arguments, clock.left)
            if want is None or got is None or not np.isfinite([*want.flat, *got.flat]).all():
                return False
            got = shaped_like(got, want)
            if got.shape != want.shape or np.allclose(got, want, rtol=1e-3, atol=1e-6):
                return False
            if np.abs(want).max(initial=0) > 1e9 or question.is_right(got, want, arguments):
                return False
            outputs.update(expected=want, yours=got)
            return True

        smallest = shrink(question.trials[k], question.trials, fails, clock)
        return replace(verdict, detail=question.example(smallest, **outputs))


def _is_extreme(arguments: Any) -> bool:
    arrays = [a for a in arguments if isinstance(a, np.ndarray) and a.dtype.kind == "f"]
    return any(np.abs(array).max(initial=0) >= 30 for array in arrays)
