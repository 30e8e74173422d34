"""Small edits of a function's syntax tree, each of which undoes a slip that students make.

A rule rewrites code that fits its pattern. In both, the capitals A to D stand for any expression.
An edit's cost is low if the slip is a common one, and the search tries the cheapest first.
"""

import ast
import functools
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from coursekit.exercises.search.rules import FAMILIES, KEYWORDS, RULES, WRAPS

Path = tuple[tuple[str, int | None], ...]
Found = Iterator[tuple[Any, str, int]]


@dataclass
class Edit:
    """Puts `new` where `old` is. `slip` says what to look at, and never what to write."""

    path: Path
    old: Any
    new: Any
    slip: str
    cost: int
    at: Any = None

    @property
    def line(self) -> int:
        """The number of the line that is edited."""
        return (self.at or self.old).lineno

    def apply(self, tree: Any) -> Any:
        """Return an edited tree, which shares all that is unchanged with the old one."""
        new = self.new() if callable(self.new) else self.new
        new = ast.copy_location(_but(new), self.old)
        _place(new, self.old)
        return _replaced(tree, self.path, new)


def _place(node: Any, near: Any) -> None:
    """Give the new nodes a place in the source, without walking the old ones."""
    for child in ast.iter_child_nodes(node):
        if not hasattr(child, "lineno"):
            _place(ast.copy_location(child, near), near)


def _replaced(node: Any, path: Path, new: Any) -> Any:
    if not path:
        return new
    (name, index), rest = path[0], path[1:]
    child = getattr(node, name)
    if index is None:
        return _but(node, **{name: _replaced(child, rest, new)})
    return _but(
        node, **{name: [*child[:index], _replaced(child[index], rest, new), *child[index + 1 :]]}
    )


def _but(node: Any, **fields: Any) -> Any:
    kind: Any = type(node)
    new = kind.__new__(kind)
    new.__dict__.update(node.__dict__, **fields)
    return new


def walk(node: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    """Yield every node with its path, except in code that should not be edited."""
    yield path, node
    for name, value in ast.iter_fields(node):
        for index, child in enumerate(value) if isinstance(value, list) else [(None, value)]:
            if isinstance(child, ast.AST) and not _is_idle(child):
                yield from walk(child, (*path, (name, index)))


def _is_idle(node: Any) -> bool:
    if isinstance(node, ast.Expr):
        passive = callee(node.value) in ("print", "display", "sleep")
        return passive or isinstance(node.value, ast.Constant)
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Pow):
        # An edit of 10**6 could ask for hours of work inside one call, which nothing can stop.
        return getattr(node.left, "value", None) == 10 and isinstance(node.right, ast.Constant)
    return isinstance(node, ast.Assert | ast.Raise | ast.JoinedStr | ast.expr_context)


@functools.cache
def parsed(text: str) -> Any:
    """Return the tree of an expression. `np` in it is always numpy, whatever the student's is."""
    return ast.parse(text.replace("np.", "_numpy."), mode="eval").body


def _fits(pattern: Any, node: Any, parts: dict[str, Any]) -> bool:
    if isinstance(pattern, ast.Name) and pattern.id in "ABCD":
        parts[pattern.id] = node
        return isinstance(node, ast.expr) and not isinstance(node, ast.Slice | ast.Starred)
    if isinstance(pattern, list):
        alike = isinstance(node, list) and len(pattern) == len(node)
        return alike and all(_fits(p, n, parts) for p, n in zip(pattern, node))
    if not isinstance(pattern, ast.AST):
        return pattern == node
    if isinstance(pattern, ast.Call) and isinstance(pattern.func, ast.Name):
        alike = callee(node) == pattern.func.id and not node.keywords
        return alike and _fits(pattern.args, _operands(node), parts)
    return type(pattern) is type(node) and all(
        _fits(value, getattr(node, name, None), parts) for name, value in ast.iter_fields(pattern)
    )


def filled(template: Any, parts: dict[str, Any]) -> Any:
    """Return a copy of a tree with each name in `parts` replaced."""
    if isinstance(template, list):
        return [filled(entry, parts) for entry in template]
    if isinstance(template, ast.Name) and template.id in parts:
        return parts[template.id]
    if not isinstance(template, ast.AST):
        return template
    return type(template)(**{n: filled(value, parts) for n, value in ast.iter_fields(template)})


def _later(text: str, **parts: Any) -> Any:
    return functools.partial(filled, parsed(text), parts)


def callee(node: Any) -> str:
    """Return the last name of the function that a node calls, or ""."""
    function = node.func if isinstance(node, ast.Call) else None
    return getattr(function, "attr", None) or getattr(function, "id", "")


_MODULES = {"np", "numpy", "_numpy", "math", "linalg", "la", "scipy", "special", "ck", "logistic"}

_COPIES = {"copy", "deepcopy", "astype"}


def _is_module(node: Any) -> bool:
    return (getattr(node, "attr", None) or getattr(node, "id", "")) in _MODULES


def _is_method(call: Any) -> bool:
    return isinstance(call.func, ast.Attribute) and not _is_module(call.func.value)


def _operands(call: Any) -> list[Any]:
    """Return a call's arguments, so that `x.sum()` and `np.sum(x)` look alike."""
    return [call.func.value, *call.args] if _is_method(call) else call.args


@dataclass
class Scope:
    """The names that an edit may bring into one function."""

    arguments: list[str]
    variables: dict[str, int]
    sizes: list[str]
    scalars: list[str]
    subsets: list[str]
    notebook: Collection[str] = ()
    constants: Collection[float] = ()


def scope_of(definition: Any, trials: Any, notebook: Collection[str], constants: Any) -> Scope:
    """Return a function's scope. `trials` show which of its arguments are arrays."""
    arguments = [argument.arg for argument in definition.args.args]
    variables = dict.fromkeys(arguments, 0)
    for node in ast.walk(definition):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store) and node.id != "_":
            variables[node.id] = min(node.lineno, variables.get(node.id, node.lineno))
        elif isinstance(node, ast.arg):
            variables.setdefault(node.arg, node.lineno)
    sizes: dict[Any, str] = {}
    scalars = []
    for k, name in enumerate(arguments):
        samples = [trial[k] for trial in trials if k < len(trial)]
        if not samples:
            sizes[name] = f"len({name})"
        elif isinstance(samples[0], int | float):
            scalars.append(name)
        for axis in range(min(getattr(s, "ndim", 0) for s in samples) if samples else 0):
            sizes.setdefault(tuple(s.shape[axis] for s in samples), f"{name}.shape[{axis}]")
    picked = [n for n in ast.walk(definition) if isinstance(n, ast.Subscript) and not _is_size(n)]
    subsets = list(dict.fromkeys(map(ast.unparse, picked)))[:6]
    outer = [name for name in notebook if name not in variables]
    return Scope(arguments, variables, list(sizes.values()), scalars, subsets, outer, constants)


def edits(tree: Any, scopes: list[Scope], dearest: int = 9) -> list[Edit]:
    """Return every edit of a module of functions that costs no more than `dearest`."""
    found: list[Edit] = []
    for k, (definition, scope) in enumerate(zip(tree.body, scopes)):
        skipped: set[int] = set()
        measured: set[int] = set()
        for path, node in walk(definition, (("body", k),)):
            if isinstance(node, ast.Call):
                skipped.add(id(node.func))
            if isinstance(node, ast.Attribute) and _is_module(node.value):
                skipped.add(id(node.value))
            if isinstance(node, ast.Attribute) and node.attr == "shape":
                skipped.add(id(node))
            if callee(node) == "len" and node.args:
                measured.add(id(node.args[0]))
            options: Any = ()
            if isinstance(node, ast.stmt):
                options = _of_statement(node)
                found += _of_blocks(path, node)
            elif isinstance(node, ast.Name) and id(node) in measured:
                options = _of_name(node, scope)
            elif isinstance(node, ast.expr) and id(node) not in skipped:
                options = _of_expression(node, scope, path)
            found += [Edit(path, node, *option) for option in options]
    return sorted((edit for edit in found if edit.cost <= dearest), key=lambda edit: edit.cost)


def _of_expression(node: Any, scope: Scope, path: Path) -> Found:
    if isinstance(getattr(node, "ctx", None), ast.Store | ast.Del):
        if isinstance(node, ast.Tuple) and len(node.elts) == 2:
            yield _but(node, elts=node.elts[::-1]), "the order of the names {}", 1
        return
    if isinstance(node, ast.Slice):
        yield from _of_slice(node)
        return
    for pattern, template, slip, cost in _rules(type(node).__name__):
        parts: dict[str, Any] = {}
        if _fits(pattern, node, parts):
            yield _later(template, **parts), slip, cost
    if isinstance(node, ast.Constant):
        yield from _of_constant(node.value, scope)
    elif isinstance(node, ast.Name):
        yield from _of_name(node, scope)
    elif isinstance(node, ast.Call):
        yield from _of_call(node)
    elif _is_sum(node):
        yield from _of_sum(node)
    elif isinstance(node, ast.List | ast.Tuple) and len(node.elts) == 2:
        yield _but(node, elts=node.elts[::-1]), "the order of the entries of {}", 1
    if _is_size(node):
        arrays = [*_known(node, scope), *scope.subsets]
        for size in [*scope.sizes, *(f"len({array})" for array in arrays)]:
            yield _later(size), "what {} counts", 1
    if _is_size(node) or isinstance(node, ast.Name) or callee(node) == "max":
        for template in ("A - 1", "A + 1"):
            yield _later(template, A=node), "whether {} is off by one", 1 if _is_size(node) else 2
    if isinstance(node, ast.Name | ast.Call | ast.BinOp | ast.Subscript | ast.Attribute):
        yield from _wrapped(node, scope, whole=path[-1][0] == "value" and len(path) > 1)


@functools.cache
def _rules(kind: str) -> list[tuple[Any, str, str, int]]:
    every = [(parsed(old), new, slip, cost) for cost, slip, pairs in RULES for old, new in pairs]
    return [rule for rule in every if type(rule[0]).__name__ == kind]


def _is_size(node: Any) -> bool:
    inner = node.value if isinstance(node, ast.Subscript) else node
    of_shape = isinstance(node, ast.Subscript) and getattr(inner, "attr", "") == "shape"
    return of_shape or callee(node) == "len" or getattr(node, "attr", "") == "size"


def _known(node: Any, scope: Scope) -> list[str]:
    return [name for name, line in scope.variables.items() if line <= node.lineno]


def _wrapped(node: Any, scope: Scope, whole: bool) -> Found:
    """Yield the edits that add something. They are likelier round a whole value than in it."""
    extra = 0 if whole else 1
    for template, slip, cost in WRAPS:
        if not _is_size(node) or "factor in" in slip:
            yield _later(template, A=node), slip, cost + extra
    for size in scope.sizes:
        for template in (f"A / {size}", f"A * {size}"):
            yield _later(template, A=node), "whether {} is scaled by the right count", 2 + extra
    for name in scope.scalars:
        yield _later(f"A * {name}", A=node), "a factor that is missing from {}", 2 + extra
        yield _later(f"A + {name}", A=node), "a term that is missing from {}", 3 + extra
    for name in _known(node, scope):
        for sign in "*/" * (name not in scope.scalars):
            yield _later(f"A {sign} {name}", A=node), "a factor that is missing from {}", 4 + extra
        for sign in "+-":
            yield _later(f"A {sign} {name}", A=node), "a term that is missing from {}", 4 + extra
        if isinstance(node, ast.Name):
            yield _later(f"A[{name}]", A=node), "which entries of {} you need", 4
            yield _later(f"A[np.logical_not({name})]", A=node), "which entries of {} you need", 5


def _of_constant(value: Any, scope: Scope) -> Found:
    if isinstance(value, bool):
        yield ast.Constant(not value), "the setting {}", 1
    elif isinstance(value, int | float):
        near = [value + 1, value - 1, 0, 1, 2, 0.5, -value, 2 * value, value / 2]
        for other in dict.fromkeys([*near, *scope.constants]):
            if other != value:
                whole = isinstance(value, int) and other == int(other)
                yield ast.Constant(int(other) if whole else other), "the number {}", 1
        if isinstance(value, int):
            yield ast.Constant(float(value)), "the whole number {}: its array drops fractions", 2
        for text in [*scope.sizes, *scope.scalars]:
            yield _later(text), "whether {} should be a constant", 2


def _of_name(node: Any, scope: Scope) -> Found:
    if node.id in scope.notebook:
        slip = "{}, which is a variable of the notebook. Use the function's own arguments"
        for text in [*_known(node, scope), *scope.sizes]:
            yield _later(text), slip, 0
    elif node.id in scope.variables:
        for name in _known(node, scope):
            if name != node.id:
                yield _later(name), "whether {} is the variable that you mean", 2
        for size in scope.sizes:
            yield _later(size), "whether {} is the right count", 3


def _of_call(node: Any) -> Found:
    name, operands = callee(node), _operands(node)
    for slip, family in FAMILIES:
        for other in family if name in [member.split(".")[-1] for member in family] else ():
            if other.split(".")[-1] != name:
                yield (
                    ast.Call(filled(parsed(other), {}), operands, node.keywords),
                    slip,
                    int("function" in slip),
                )
    # Without its copy, code can pass by writing into an argument, which is no repair.
    for operand in operands[:2] if name not in _COPIES else ():
        yield operand, f"whether `{name}` belongs in {{}}", 2
    for k in range(len(node.args) - 1):
        swapped = [*node.args[:k], node.args[k + 1], node.args[k], *node.args[k + 2 :]]
        yield _but(node, args=swapped), "the order of the arguments of {}", 1
    for keyword in node.keywords:
        others = [other for other in node.keywords if other is not keyword]
        yield _but(node, keywords=others), f"the `{keyword.arg}` of {{}}", 1
    for names, keyword, values, slip in KEYWORDS:
        others = [other for other in node.keywords if other.arg != keyword]
        for value in values if name in names else ():
            setting = ast.keyword(keyword, filled(parsed(value), {}))
            yield _but(node, keywords=[*others, setting]), slip, 0
    if name in ("range", "arange") and node.args:
        slip = "the limits of {}"
        if len(node.args) == 1:
            yield _but(node, args=[ast.Constant(1), *node.args]), slip, 1
        for k, limit in enumerate(node.args):
            for template in ("A + 1", "A - 1", "0"):
                changed = filled(parsed(template), {"A": limit})
                yield _but(node, args=[*node.args[:k], changed, *node.args[k + 1 :]]), slip, 0


def _is_sum(node: Any) -> bool:
    return isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub)


def _of_sum(node: Any) -> Found:
    """Yield the sum with its first factor, or its last, made to cover every term."""

    def without_first(part: Any) -> Any:
        if isinstance(part.left, ast.BinOp):
            factor, rest = without_first(part.left)
            return factor, _but(part, left=rest)
        return part.left if isinstance(part.op, ast.Mult) else None, part.right

    factor, rest = without_first(node)
    if factor:
        yield ast.BinOp(factor, ast.Mult(), rest), "the brackets in {}", 1
    last = node.right
    if isinstance(last, ast.BinOp) and isinstance(last.op, ast.Mult | ast.Div):
        yield _but(last, left=_but(node, right=last.left)), "the brackets in {}", 1


def _of_slice(node: Any) -> Found:
    slip = "the limits of the slice {}"
    yield _but(node, lower=node.upper, upper=node.lower), slip, 1
    for end, usual in (("lower", 1), ("upper", -1)):
        limit = getattr(node, end)
        yield _but(node, **{end: None if limit else ast.Constant(usual)}), slip, 1
        for template in ("A + 1", "A - 1") if limit else ():
            yield _but(node, **{end: filled(parsed(template), {"A": limit})}), slip, 1
    if node.lower and node.upper:
        yield _but(node, upper=ast.BinOp(node.lower, ast.Add(), node.upper)), slip, 1
    if node.lower and not node.upper:
        yield _but(node, lower=None, upper=ast.Constant(-1)), slip, 1


def _loaded(target: Any) -> Any:
    return _but(target, ctx=ast.Load())


def _of_statement(node: Any) -> Found:
    if isinstance(node, ast.AugAssign):
        for operator in (ast.Add, ast.Sub, ast.Mult, ast.Div):
            if not isinstance(node.op, operator):
                signs = {operator, type(node.op)} == {ast.Add, ast.Sub}
                yield _but(node, op=operator()), f"the {'sign' if signs else 'operator'} in {{}}", 0
        yield ast.Assign([node.target], node.value), "whether {} should build on the old value", 1
        if isinstance(node.value, ast.Constant) and isinstance(node.op, ast.Add | ast.Sub):
            scaled = ast.Mult() if isinstance(node.op, ast.Add) else ast.Div()
            yield _but(node, op=scaled, value=ast.Constant(2)), "{}, which takes equal steps", 2
        fresh = ast.BinOp(_loaded(node.target), node.op, node.value)
        yield ast.Assign([node.target], fresh), "{}, which changes an array in place", 1
    elif isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name | ast.Subscript):
        for operator in (ast.Add, ast.Sub):
            total = ast.BinOp(_loaded(node.targets[0]), operator(), node.value)
            yield _but(node, value=total), "{}, which throws the old value away", 1
        if isinstance(node.value, ast.Name | ast.Subscript):
            own = filled(parsed("np.copy(A)"), {"A": node.value})
            yield _but(node, value=own), "{}: both names share one array, as nothing is copied", 0
    elif isinstance(node, ast.If):
        yield _but(node, test=ast.UnaryOp(ast.Not(), node.test)), "which way the test goes", 1
        if not node.orelse:
            yield ast.While(node.test, node.body, []), "this `if`, which acts only once", 1
            last = node.body[-1]
            for target in getattr(last, "targets", []) + [getattr(last, "target", None)]:
                for number in (0, 1) if target else ():
                    otherwise = [ast.Assign([target], ast.Constant(number))]
                    yield _but(node, orelse=otherwise), "what happens if this test fails", 2
    elif isinstance(node, ast.While):
        yield _but(node, test=ast.UnaryOp(ast.Not(), node.test)), "which way the test goes", 1
    elif isinstance(node, ast.Break):
        yield ast.Continue(), "this `break`, which ends the whole loop", 1
    elif isinstance(node, ast.Expr):
        yield (
            ast.Return(node.value),
            "{}, whose result is not returned. Did you forget `return`?",
            1,
        )
        for name in {n.id for n in ast.walk(node) if isinstance(n, ast.Name)} - _MODULES:
            kept = ast.Assign([ast.Name(name, ast.Store())], node.value)
            yield kept, "{}, whose result is thrown away", 1
    if isinstance(node, ast.Assign | ast.AugAssign | ast.Expr | ast.If | ast.Break):
        yield ast.Pass(), "whether this line belongs here", 3


def _of_blocks(path: Path, node: Any) -> Iterator[Edit]:
    """Yield the edits that move a statement into a block, out of it, or past its neighbour."""
    body = getattr(node, "body", [])

    def moved(start: int, stop: int, new: list[Any], at: Any, slip: str, cost: int) -> Edit:
        changed = _but(node, body=[*body[:start], *new, *body[stop:]])
        return Edit(path, node, changed, slip, cost, at)

    for k, line in enumerate(body):
        after = body[k + 1] if k + 1 < len(body) else None
        if after and not isinstance(after, ast.Return):
            yield moved(k, k + 2, [after, line], line, "the order of this line and the next", 3)
        if not isinstance(line, ast.For | ast.While | ast.If):
            continue
        inner, indent = line.body, "the indentation"
        if len(inner) > 1:
            out = [_but(line, body=inner[:-1]), inner[-1]]
            yield moved(k, k + 1, out, inner[-1], indent, 0)
        if after:
            yield moved(k, k + 2, [_but(line, body=[*inner, after])], after, indent, 1)
        if isinstance(line, ast.If):
            continue
        for j, first in enumerate(inner[:-1]):
            out = [first, _but(line, body=inner[:j] + inner[j + 1 :])]
            yield moved(k, k + 1, out, first, "this line, which runs afresh in every turn", 2)
        for j, stale in enumerate(body[:k]):
            if isinstance(stale, ast.Assign):
                slip = "this line, which runs only once although the loop changes what it needs"
                for again in ([stale, *inner], [*inner, stale]):
                    yield moved(k, k + 1, [_but(line, body=again)], stale, slip, 2)
                if j + 1 < k:
                    yield moved(k, k + 1, [_but(line, body=body[j:k] + inner)], stale, slip, 3)
