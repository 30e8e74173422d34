"""Running an answer cell as a notebook would, and saying what it showed."""

import ast
import contextlib
import html
import io
import json
import linecache
import re
import traceback
from collections.abc import Iterator
from typing import Any

from coursekit.exercises import store
from coursekit.exercises.cells import verdict_on
from coursekit.exercises.feedback import Result
from coursekit.exercises.task import Exercise

from .earlier import needs, statements, supplying

FILE = "<your answer>"
MOST_PRINTED = 10_000
_NO_LIBRARY = "This page has numpy and sympy only. Do without {}, or download the notebook."


class _Printed(io.StringIO):
    def write(self, text: str) -> int:
        room = MOST_PRINTED - self.tell()
        if room >= 0:
            super().write(text if len(text) <= room else f"{text[:room]}\n… and more")
        return len(text)


class _NoFigure:
    """Stands in for `plots`, so that a cell that also draws its answer still gets its verdict."""

    def __call__(self, *arguments: Any, **options: Any) -> "_NoFigure":
        return self

    def __getattr__(self, name: str) -> "_NoFigure":
        if name.startswith("_"):
            raise AttributeError(name)
        return self

    def __iter__(self) -> Iterator["_NoFigure"]:
        return iter([self, self])

    def show(self, *arguments: Any) -> None:
        print("The notebook draws a figure here.")


def variables(code: str, earlier: list[str]) -> tuple[dict[str, Any], set[str]]:
    """Return what the `earlier` cells give an answer, and the names that they cannot give here."""
    cells = {f"<earlier cell {k}>": source for k, source in enumerate(earlier, 1)}
    for file, source in (cells | {FILE: code}).items():  # The checker quotes a function's lines.
        linecache.cache[file] = (len(source), None, f"{source}\n".splitlines(True), file)
    space: dict[str, Any] = {"__name__": "__main__"}
    lacking: set[str] = set()
    for statement in supplying(needs(list(statements(FILE, code))), cells):
        try:
            if statement.binds == {"plots"}:
                space["plots"] = _NoFigure()
            else:
                exec(compile(ast.Module([statement.node], []), statement.file, "exec"), space)
            lacking -= statement.binds
        except Exception as error:
            if isinstance(error, ImportError) or statement.reads & lacking:
                lacking |= statement.binds
                for name in statement.binds:
                    space.pop(name, None)
    return space, lacking


def run(request: str) -> Iterator[str]:
    """Yield what a cell shows, as JSON: at once, and again if a search for the slip follows."""
    asked = json.loads(request)
    Exercise.searches = False
    printed = _Printed()
    with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(printed):
        value = _outcome(asked["code"], asked["earlier"])
    score = store.best().get(asked["name"])
    searches = isinstance(value, Result) and value.search is not None
    yield _reply(printed.getvalue(), value, score, searches)
    if searches:
        yield _reply(printed.getvalue(), value.explained(), score, False)


def _outcome(code: str, earlier: list[str]) -> Any:
    """Return the verdict that ends the cell, or else its last value or its error as text."""
    lacking: set[str] = set()
    try:
        tree = ast.parse(code, FILE)
        compile(tree, FILE, "exec")  # Some syntax errors, such as a stray `return`, show only now.
        with contextlib.redirect_stdout(io.StringIO()):
            space, lacking = variables(code, earlier)
        last: Any = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
        exec(compile(tree, FILE, "exec"), space)
        value = last and eval(compile(ast.Expression(last.value), FILE, "eval"), space)
        return value if value is None or isinstance(value, Result) else repr(value)[:MOST_PRINTED]
    except BaseException as error:
        return verdict_on(error) or _report(error, lacking)


def _report(error: BaseException, lacking: set[str]) -> str:
    calls = [call for call in traceback.extract_tb(error.__traceback__) if call.filename == FILE]
    lines = [f"line {call.lineno}: {call.line}\n" for call in calls[-5:]]
    lines += traceback.format_exception_only(error)
    return "".join([*lines, _advice(error, lacking)])[:MOST_PRINTED]


def _advice(error: BaseException, lacking: set[str]) -> str:
    if isinstance(error, ImportError) or isinstance(error, NameError) and error.name in lacking:
        return _NO_LIBRARY.format(error.name or "that")
    if isinstance(error, NameError) and error.name:
        return f'Check the spelling. If you mean a word, put it in quotes: "{error.name}".'
    line = error.text or "" if isinstance(error, SyntaxError) else ""
    if re.search(r"\blambda\b[^:]*$", line):
        return "Python keeps the word lambda for itself. The course writes λ as lam."
    if "positional argument" in str(error) and re.search(r"=\s*-?\d+,\d", line):
        return "Write a decimal with a point, as in 10.5."
    return ""


def _reply(printed: str, value: Any, score: store.Score | None, more: bool) -> str:
    shown = f"<pre>{html.escape(printed)}</pre>" if printed else ""
    verdict = None
    if isinstance(value, Result):
        verdict = {"status": value.status, "diagnosed": value.diagnosed, "summary": value.summary}
        nudge = r"For a nudge, run <code>.*?</code>\."
        shown += re.sub(nudge, "For a nudge, open a hint below.", value._repr_html_())
    elif value:
        shown += f"<pre>{html.escape(value)}</pre>"
    return json.dumps({"html": shown, "verdict": verdict, "score": score, "more": more})
