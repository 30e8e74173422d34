"""The search for the slip: small edits of a student's code, until one makes it pass."""

import ast
import contextlib
import itertools
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from coursekit.exercises.diagnoses import shaped_like
from coursekit.exercises.programs import Program
from coursekit.exercises.search import Clock, result_of
from coursekit.exercises.search.edits import Edit, Path, callee, edits, scope_of
from coursekit.exercises.search.grafts import grafts


@dataclass
class Case:
    """Arguments, and the result that is wanted of them."""

    arguments: tuple[Any, ...]
    wanted: np.ndarray
    is_right: Callable[[np.ndarray], bool]


class Search:
    """Looks for edits of a program that make it right in every case.

    The cases should include fresh inputs, since an edit may pass a few trials by luck.
    """

    def __init__(
        self, program: Program, cases: Sequence[Case], clock: Clock, patience: float = 0.004
    ) -> None:
        self.program, self.cases, self.clock, self.patience = program, list(cases), clock, patience
        self.tried: list[tuple[Edit, np.ndarray]] = []
        self.constants: list[float] = []
        self.within: Path = ()  # Where the fault is known to lie.
        # A case that is simpler than the rest, as λ = 0 is, and the edits that mend at least that.
        self.special: Case | None = None
        self._hopeful: set[int] = set()

    def edits(self, tree: Any, dearest: int = 9) -> list[Edit]:
        """Return the edits of a tree, cheapest first."""
        data = [name for name, value in self.program.space.items() if is_data(value)]
        trials = [case.arguments for case in self.cases]
        scopes = [
            scope_of(definition, trials if k == 0 else [], data, self.constants)
            for k, definition in enumerate(tree.body)
        ]
        found = edits(tree, scopes, dearest)
        return [edit for edit in found if edit.path[: len(self.within)] == self.within]

    def results(self, tree: Any, edit: Edit | None = None) -> Iterator[np.ndarray | None]:
        """Yield what a tree gives in each case."""
        function: Any = None
        with contextlib.suppress(Exception):  # Such as a `break` moved out of its loop.
            function = self.program.build(tree)
        if edit and self.special and edit.cost <= 3:
            result = result_of(function, self.special.arguments, self.patience)
            if result is not None and self.special.is_right(result):
                self._hopeful.add(id(edit))
        for k, case in enumerate(self.cases):
            # Nearly every edit fails the first case, so the others can afford more patience.
            seconds = min(self.patience * (10 if k else 1), self.clock.left)
            result = result_of(function, case.arguments, seconds) if seconds > 0 else None
            yield None if result is None else shaped_like(result, case.wanted)

    def passes(self, tree: Any, edit: Edit | None = None) -> bool:
        """Return whether a tree is right. A failed `edit` is kept as a possible first step."""
        for k, (case, result) in enumerate(zip(self.cases, self.results(tree, edit))):
            if k == 0 and edit and result is not None:
                self.tried.append((edit, result))
            if result is None or not case.is_right(result):
                return False
        return True

    def one(self, options: Iterable[Edit], clock: Clock) -> list[Edit]:
        """Return the first edit that passes, and any rival that does."""
        found: list[Edit] = []
        for edit in options:
            if clock.left < 0 or len(found) == 2:
                break
            open_ = not found or _is_rival(edit, found[0])
            if open_ and self.passes(edit.apply(self.program.tree), edit):
                found.append(edit)
        return found

    def repeated(self, options: Iterable[Edit], clock: Clock) -> list[Edit]:
        """Return edits that undo one slip which was made in several places."""
        groups = defaultdict(list)
        for edit in options:
            if kind := _kind(edit):
                groups[kind].append(edit)
        for group in groups.values():
            pairs = itertools.combinations(group, 2) if 2 < len(group) <= 4 else ()
            for chosen in [group, *pairs] if len(group) > 1 else []:
                if clock.left < 0:
                    return []
                if not any(_overlap(a, b) for a, b in itertools.combinations(chosen, 2)):
                    tree = self.program.tree
                    for edit in chosen:
                        tree = edit.apply(tree)
                    if self.passes(tree):
                        return list(chosen)
        return []

    def promising(self) -> list[Edit]:
        """Return the failed edits that gave distinct results, the nearest to right first."""
        wanted, start = self.cases[0].wanted, next(self.results(self.program.tree))
        seen = {None if start is None else start.tobytes()}
        ranked = []
        for edit, result in self.tried:
            inside = edit.path[: len(self.within)] == self.within
            if inside and result.tobytes() not in seen and edit.cost <= 3:
                seen.add(result.tobytes())
                bonus = 5 * (id(edit) in self._hopeful)
                ranked.append((_distance(result, wanted) + 0.5 * edit.cost - bonus, edit))
        return [edit for _, edit in sorted(ranked, key=lambda pair: pair[0])]

    def two(self, firsts: Iterable[Edit], dearest: int, clock: Clock) -> list[Edit]:
        """Return two edits that pass together."""
        for first in firsts:
            if clock.left < 0:
                break
            tree = first.apply(self.program.tree)
            for second in self.edits(tree, dearest):
                if clock.left < 0:
                    break
                if self.passes(second.apply(tree)):
                    return [first, second]
        return []

    def one_line(self, reference: Program, clock: Clock) -> list[Edit]:
        """Return an edit that passes by taking one line from the reference."""
        space = reference.space | self.program.space
        search = Search(replace(self.program, space=space), self.cases, self.clock, self.patience)
        options = grafts(self.program.tree, reference.tree)
        in_time = itertools.takewhile(lambda _: clock.left > 0, options)
        passing = (edit for edit in in_time if search.passes(edit.apply(self.program.tree)))
        return list(itertools.islice(passing, 1))


def is_data(value: Any) -> bool:
    """Return whether a notebook's variable holds numbers, and not code."""
    plain = isinstance(value, int | float | list | tuple | np.ndarray | np.generic)
    return plain or type(value).__module__.startswith(("pandas", "sympy.core.symbol"))


def _is_rival(edit: Edit, first: Edit) -> bool:
    """Return whether an edit would be another explanation, and as likely a one as the first."""
    if edit.line != first.line:
        return edit.cost <= first.cost
    # Moving a bracket past a constant factor has the effect of changing a number.
    resized = edit.slip == "the number {}" and edit.new.value != -edit.old.value
    return resized and "brackets" in first.slip


def _overlap(a: Edit, b: Edit) -> bool:
    return all(x == y for x, y in zip(a.path, b.path))


def _kind(edit: Edit) -> Any:
    """Return what edits share if they undo the same slip."""
    if edit.cost > (2 if isinstance(edit.old, ast.Name) else 4) or isinstance(edit.old, ast.stmt):
        return None
    if isinstance(edit.new, ast.Call):
        return edit.slip, callee(edit.new) if not edit.new.keywords else ast.dump(
            edit.new.keywords[-1]
        )
    if isinstance(edit.new, ast.Constant):
        return ast.dump(edit.old), edit.new.value
    if callable(edit.new):
        form = getattr(edit.old, "id", None) or tuple(map(type, ast.walk(edit.old)))
        alike = isinstance(edit.old, ast.BinOp) and edit.cost < 2
        return id(edit.new.args[0]), "" if alike else form
    return None


def _distance(result: np.ndarray, wanted: np.ndarray) -> float:
    """Return how far a result is from right, forgiving a plain factor and some wrong entries."""
    if result.shape != wanted.shape or not np.isfinite(result).all():
        return 9.0
    right = np.isclose(result, wanted, rtol=1e-6, atol=0) & (wanted != 0)
    ratios = np.abs(result / wanted).ravel()
    in_step = np.allclose(ratios, ratios[0]) and ratios[0] > 0
    plain = in_step and (ratios.size > 1 or np.isclose(ratios[0], [0.5, 1, 2]).any())
    error = np.linalg.norm(result - wanted) / (np.linalg.norm(wanted) + np.linalg.norm(result))
    return float(np.nan_to_num(2 * error, nan=2) - 3 * plain - 2 * right.any() - right.mean())


def pointed(program: Program, edit: Edit) -> tuple[str, str]:
    """Return what to look at, and the student's line with that place underlined."""
    which = edit.path[0][1] or 0
    node = edit.at or edit.old
    line = program.texts[which].splitlines()[node.lineno - 1].encode()
    one_line = node.end_lineno == node.lineno
    start, stop = node.col_offset, node.end_col_offset if one_line else len(line)
    before, piece = line[:start].decode().lstrip(), line[start:stop].decode()
    quotable = one_line and len(piece) <= 60 and not set(piece) & set("`$")
    slip = edit.slip.replace("{}", f"`{piece}`" if quotable else "the underlined code")
    return slip, f"{line.decode().strip()}\n{' ' * len(before)}{'^' * len(piece)}"


# What a slip in the reference comes to, by words of its description.
_LOST = {
    "the sign": "a sign is wrong",
    "brackets": "a pair of brackets is misplaced",
    "every term": "a term is missing",
    "every factor": "a factor is missing",
    "division belongs": "a division is missing",
    "sum or a mean": "a sum and a mean are confused",
    "variance or a": "a variance and a standard deviation are confused",
    "the axis": "a sum or a mean runs along the wrong axis",
    "off by one": "a count is off by one",
    "the limits": "a range starts or ends in the wrong place",
    "the power": "a power is wrong",
    "the number": "a constant is wrong",
    "constant factor": "a constant factor is wrong",
    "counts": "the wrong things are counted",
    "right count": "a factor that counts rows or columns is wrong",
    "transpose": "a transpose is wrong",
    "kind of product": "the entrywise product and the matrix product are confused",
    "which way up": "a fraction is upside down",
    "the operator": "one operation is taken for another",
    "the logarithm": "a logarithm has the wrong base",
    "the comparison": "a comparison is wrong",
    "indentation": "a step is on the wrong side of a loop",
    "only once": "something that should be done repeatedly is done only once",
    "every turn": "something that should be done once is done in every turn",
    "line belongs": "a step is missing",
    "variable that you mean": "one variable stands in the place of another",
    "order of the entries": "two entries have changed places",
    "order of the two functions": "two functions are applied in the wrong order",
    "is negative": "a sign is lost",
    "` belongs": "",
}


def lost(reference: Program, cases: Sequence[Case], clock: Clock) -> str | None:
    """Name the slip that makes the reference give the student's results, which are the cases.

    This needs no source, and finds what the student left out, which no small edit can put back.
    """
    search = Search(reference, cases, clock)
    if search.passes(reference.tree):  # The student is right in all these, so they show nothing.
        return None
    options = [e for e in search.edits(reference.tree, 3) if any(k in e.slip for k in _LOST)]
    # Leaving something out is likelier than any other slip that has the same effect.
    options.sort(key=lambda edit: "belongs" not in edit.slip)
    for edit in options:
        if clock.left < 0:
            break
        if search.passes(edit.apply(reference.tree)):
            words = next(_LOST[key] for key in _LOST if key in edit.slip)
            return (words or f"a step like `{callee(edit.old)}` is missing") + _about(
                edit, reference
            )
    return None


def _about(edit: Edit, reference: Program) -> str:
    first: Any = reference.tree.body[0]
    if "belongs" not in edit.slip or edit.path[0][1]:
        return ""
    new = edit.new() if callable(edit.new) else edit.new
    before, after = (
        {getattr(n, "id", "") or callee(n) for n in ast.walk(tree)} for tree in (edit.old, new)
    )
    inner = [callee(n) for n in ast.walk(edit.old) if n is not edit.old]
    gone = [argument.arg for argument in first.args.args if argument.arg in before - after]
    gone = gone or [name for name in inner if name and name not in after]
    return f", which involves `{gone[0]}`" if len(gone) == 1 else ""
