"""A student's function and its helpers: their source, and copies that cannot touch the notebook."""

import ast
import builtins
import contextlib
import copy
import dis
import functools
import inspect
import io
import linecache
import random
import warnings
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from types import CodeType, FunctionType
from typing import Any

import numpy as np

# Code is run again only if it keeps to these packages, and does nothing that outlives the call.
_CALM = {"builtins", "numpy", "scipy", "math", "cmath", "statistics", "fractions", "decimal"}
_CALM |= {"itertools", "functools", "operator", "collections", "copy", "typing", "time"}
_CALM |= {"random", "warnings", "pandas", "sympy", "coursekit", "_operator", "_functools"}
_LASTING = {"open", "input", "exec", "eval", "globals", "save", "savez", "savetxt", "tofile"}
_LASTING |= {"dump", "write", "to_csv", "to_pickle", "to_json", "to_excel", "plot", "hist"}
_LASTING |= {"set_printoptions", "set_option", "exercise", "live", "breakpoint", "__import__"}
_SHOWING = ("matplotlib", "IPython", "coursekit.plots", "coursekit.widgets", "tqdm", "logging")


class Unavailable(Exception):
    """The function cannot be run again safely, or its source cannot be had."""


class _Inert:
    """Stands in for whatever prints or draws."""

    def __call__(self, *arguments: Any, **options: Any) -> "_Inert":
        return self

    def __getattr__(self, name: str) -> "_Inert":
        return self

    def __iter__(self) -> Iterator["_Inert"]:  # For `fig, ax = plt.subplots()`.
        return iter([self, self])


def _steps(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _steps(inner)


def outside(function: FunctionType) -> dict[str, Any]:
    """Return what a function reads from outside itself, by name."""
    names = [s.argval for s in _steps(function.__code__) if s.opname == "LOAD_GLOBAL"]
    found = {name: function.__globals__[name] for name in names if name in function.__globals__}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or ()):
        with contextlib.suppress(ValueError):
            found[name] = cell.cell_contents
    return found


def unused(function: FunctionType) -> list[int]:
    """Return the positions of the arguments that a function never reads."""
    code = function.__code__
    loads = [s.argval for s in _steps(code) if "LOAD_FAST" in s.opname or "DEREF" in s.opname]
    read = {name for load in loads for name in (load if isinstance(load, tuple) else [load])}
    return [k for k, name in enumerate(code.co_varnames[: code.co_argcount]) if name not in read]


def helpers(function: Any) -> dict[str, FunctionType]:
    """Return the functions from the same notebook that this one calls, however indirectly."""
    found: dict[str, FunctionType] = {}
    waiting = [function] if inspect.isfunction(function) else []
    while waiting:
        for name, value in outside(waiting.pop()).items():
            own = inspect.isfunction(value) and value.__globals__ is function.__globals__
            if own and name not in found:
                found[name] = value
                waiting.append(value)
    return found


def with_pieces(function: FunctionType, pieces: Mapping[Any, Any]) -> FunctionType:
    """Return a copy of a function that calls `pieces[f.__code__]` in place of each such f."""
    space = dict(function.__globals__)
    for name, helper in helpers(function).items():
        space[name] = pieces.get(helper.__code__) or _moved(helper, space)
    return _moved(function, space)


def _moved(function: FunctionType, space: dict[str, Any]) -> FunctionType:
    """Return a copy of a function that looks up its outside names in `space`."""
    code = function.__code__
    cells = zip(code.co_freevars, function.__closure__ or ())
    closure = tuple(type(cell)(space[name]) if name in space else cell for name, cell in cells)
    moved = FunctionType(code, space, function.__name__, function.__defaults__, closure)
    moved.__kwdefaults__ = function.__kwdefaults__
    return moved


@contextlib.contextmanager
def quietly() -> Iterator[None]:
    """Print nothing, warn of nothing, and leave the global random generators as they were."""
    states = np.random.get_state(), random.getstate()  # noqa: NPY002
    try:
        with (
            contextlib.redirect_stdout(io.StringIO()),
            contextlib.redirect_stderr(io.StringIO()),
            warnings.catch_warnings(action="ignore"),
            np.errstate(all="ignore"),
        ):
            yield
    finally:
        np.random.set_state(states[0])  # noqa: NPY002
        random.setstate(states[1])


def isolated(function: Any) -> FunctionType:
    """Return a copy of a function that works on copies of the notebook's variables."""
    if not inspect.isfunction(function):
        raise Unavailable
    own = helpers(function)
    space: dict[str, Any] = {"__name__": "<copy>", "__builtins__": builtins}
    space |= {"print": _Inert(), "display": _Inert()}
    for member in [function, *own.values()]:
        read = {name: value for name, value in outside(member).items() if name not in own}
        space |= {name: _copied(value) for name, value in read.items()}
        steps = list(_steps(member.__code__))
        imported = {s.argval.split(".")[0] for s in steps if s.opname == "IMPORT_NAME"}
        used = {s.argval for s in steps if s.opname.endswith(("GLOBAL", "ATTR", "METHOD"))}
        drawn = {"plot", "hist"} if any(isinstance(space[n], _Inert) for n in read) else set()
        if imported - _CALM or used & _LASTING - drawn:
            raise Unavailable
    for name, member in [*own.items(), ("<answer>", function)]:
        space[name] = moved = _moved(member, space)
        moved.__defaults__ = tuple(map(_copied, member.__defaults__ or ()))
    return space["<answer>"]


def _copied(value: Any) -> Any:
    is_code = inspect.ismodule(value) or inspect.isroutine(value) or inspect.isclass(value)
    named = value.__name__ if inspect.ismodule(value) else getattr(value, "__module__", None)
    module = named or type(value).__module__
    if module.startswith(_SHOWING):
        return _Inert()
    owner = getattr(value, "__self__", None)  # Such as the list behind `note = log.append`.
    bound = inspect.isroutine(value) and owner is not None and not inspect.ismodule(owner)
    if bound or (is_code and module.split(".")[0] not in _CALM):
        raise Unavailable
    try:
        return value if is_code or isinstance(value, np.ufunc) else copy.deepcopy(value)
    except Exception as error:
        raise Unavailable from error


@dataclass
class Program:
    """Definitions to edit, of which the first is the answer, with their names and their texts."""

    tree: ast.Module
    space: dict[str, Any]
    texts: list[str]

    def build(self, tree: ast.Module) -> Callable[..., Any]:
        """Return the answer as an edited tree defines it."""
        space: dict[str, Any] = self.space | {"_numpy": np}
        exec(compile(tree, "<edit>", "exec"), space)
        first: Any = tree.body[0]
        return space[first.name]


def constants(tree: ast.Module) -> list[float]:
    """Return the first few numbers that some code holds."""
    values: list[Any] = [getattr(node, "value", None) for node in ast.walk(tree)]
    return list(dict.fromkeys(x for x in values if type(x) in (int, float)))[:8]


def read(function: Any, trusted: Collection[Any] = ()) -> Program:
    """Return the program behind a function. `trusted` helpers are right, and are left out."""
    space = isolated(function).__globals__
    members = {name: f for name, f in helpers(function).items() if f not in trusted}
    own_name = next((name for name, f in members.items() if f is function), "<answer>")
    definitions, texts = [], []
    for name, member in ({own_name: function} | members).items():
        text = "".join(linecache.getlines(member.__code__.co_filename, member.__globals__))
        if definition := _definition(text, member.__code__, name):
            definitions.append(definition)
            texts.append(text)
        elif member is function:
            raise Unavailable
    return Program(ast.Module(definitions, []), space, texts)


@functools.lru_cache(maxsize=16)
def _definitions(text: str) -> list[Any]:
    try:
        return [n for n in ast.walk(ast.parse(text)) if isinstance(n, ast.FunctionDef | ast.Lambda)]
    except (SyntaxError, ValueError):
        return []


def _definition(text: str, code: CodeType, name: str) -> ast.stmt | None:
    found = [
        node
        for node in _definitions(text)
        if (node.lineno, getattr(node, "name", "<lambda>")) == (code.co_firstlineno, code.co_name)
    ]
    if len(found) != 1:
        return None
    node = copy.deepcopy(found[0])
    definition: Any = ast.copy_location(ast.parse("def f(): pass").body[0], node)
    definition.name, definition.args, definition.body = name, node.args, node.body
    if isinstance(node, ast.Lambda):
        definition.body = [ast.copy_location(ast.Return(node.body), node.body)]
    for part in ast.walk(definition):
        if isinstance(part, ast.arg):
            part.annotation = None
        elif isinstance(part, ast.FunctionDef):
            part.returns = None
    return definition
