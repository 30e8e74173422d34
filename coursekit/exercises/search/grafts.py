"""Edits that rewrite one whole line of a student's code with a line of the reference.

If one passes, all the other lines can stay, so this is the faulty one, whatever its fault.
"""

import ast
import itertools
from collections import Counter
from collections.abc import Iterator
from typing import Any

from coursekit.exercises.search.edits import Edit, filled, walk

_SLOTS: dict[type, str] = {
    ast.Assign: "value",
    ast.Return: "value",
    ast.AugAssign: "value",
    ast.For: "iter",
}
_SLOTS |= {ast.While: "test", ast.If: "test"}


def _stores(definition: Any) -> Counter[str]:
    names = (node for node in ast.walk(definition) if isinstance(node, ast.Name))
    return Counter(name.id for name in names if isinstance(name.ctx, ast.Store))


def _reads(node: Any, among: Any) -> set[str]:
    return {n.id for n in ast.walk(node) if isinstance(n, ast.Name) and n.id in among}


def _size(node: Any) -> int:
    return sum(isinstance(n, ast.expr) for n in ast.walk(node))


def grafts(tree: Any, reference: Any) -> Iterator[Edit]:
    """Yield the edits, for the shortest lines first."""
    own, model = tree.body[0], reference.body[0]
    pairs = zip(model.args.args, own.args.args)
    renamed = {theirs.arg: ast.Name(mine.arg, ast.Load()) for theirs, mine in pairs}
    variables = [name for name in _stores(own) if name not in {a.arg for a in own.args.args}]
    loose = set(_stores(model)) - set(renamed)
    pieces = _pieces(model)
    places = [
        ((*path, (slot, None)), getattr(node, slot))
        for path, node in walk(own, (("body", 0),))
        if (slot := _SLOTS.get(type(node))) and getattr(node, slot)
    ]
    whole = sum(_size(old) for _, old in places)
    for path, old in sorted(places, key=lambda place: _size(place[1])):
        if _size(old) > 0.85 * whole:  # To point at all of the code is to say nothing.
            continue
        needed = _reads(old, variables)
        for piece in pieces:
            free = sorted(_reads(piece, loose))
            # The new line must use all that the old one did, or it might hide an earlier fault.
            choices = itertools.permutations(variables, len(free))
            for chosen in itertools.islice((c for c in choices if needed <= set(c)), 24):
                names = {a: ast.Name(b, ast.Load()) for a, b in zip(free, chosen)}
                new = filled(piece, renamed | names | {"np": ast.Name("_numpy", ast.Load())})
                yield Edit(path, old, new, "{}: the fault is here, and the other lines can stay", 0)


def _pieces(model: Any) -> list[Any]:
    """Return the reference's lines, each also with earlier lines written into it."""
    once = {name for name, count in _stores(model).items() if count == 1}
    once -= {argument.arg for argument in model.args.args}
    meanings: dict[str, Any] = {}
    found = []
    for _, node in walk(model):
        slot = _SLOTS.get(type(node))
        value: Any = getattr(node, slot) if slot else None
        if value is None:
            continue
        target: Any = node.targets[0] if isinstance(node, ast.Assign) else None
        paired = isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple)
        for name, part in zip(target.elts, value.elts) if paired else [(target, value)]:
            found.append(part)
            if getattr(name, "id", None) in once:
                meanings[name.id] = part
    pieces: dict[str, Any] = {}
    while found and len(pieces) < 60:
        piece = found.pop(0)
        if pieces.setdefault(ast.dump(piece), piece) is piece:
            found += [filled(piece, {n: meanings[n]}) for n in sorted(_reads(piece, meanings))]
    return list(pieces.values())
