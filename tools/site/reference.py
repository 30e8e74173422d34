"""The pages for look-up that are drawn from the lectures and the package."""

import inspect
import re
from importlib import import_module
from pathlib import Path

import nbformat

import coursekit
from tools.site.links import for_sphinx

SUMMARY = "> **To remember**"
_INTERFACE = ["plots.style", "plots.picture", "plots.views", "exercises.task"]


def formula_sheet(lectures: list[Path]) -> str:
    """Return the "To remember" box of each lecture, on one page."""
    parts = [
        "# Formula sheet",
        "The summary of each lecture. See also the [notation](notation.md).",
    ]
    for path in lectures:
        texts = [cell.source for cell in nbformat.read(path, 4).cells]
        for box in (
            for_sphinx(text, path.stem).removeprefix(SUMMARY)
            for text in texts
            if text.startswith(SUMMARY)
        ):
            parts += [f"## [{texts[0][2:]}]({path.name})", re.sub(r"(?m)^> ?", "", box)]
    return "\n\n".join(parts)


def api_page() -> str:
    """Return a page on each name in `ck`, and then on what else the lectures import."""
    parts = ["API reference\n=============", "After `import coursekit as ck`, write `ck.Ridge`."]
    names = {name: getattr(coursekit, name) for name in dir(coursekit)}
    parts += [_heading("Estimators"), ".. currentmodule:: coursekit"]
    parts += [_class(name, value) for name, value in names.items() if inspect.isclass(value)]
    parts.append(_heading("Functions"))
    parts += [f".. autofunction:: {name}" for name, v in names.items() if not inspect.isclass(v)]
    package = Path(coursekit.__file__).parent
    files = sorted([*package.glob("[a-z]*.py"), *package.glob("trees/[a-z]*.py")])
    modules = [".".join(file.relative_to(package).with_suffix("").parts) for file in files]
    for module in (f"coursekit.{module}" for module in [*modules, *_INTERFACE]):
        members = [
            name
            for name, value in vars(import_module(module)).items()
            if getattr(value, "__module__", "") == module and name[0] != "_"
            if names.get(name) is not value
        ]
        if members:
            parts += [
                _heading(module),
                f".. automodule:: {module}\n   :members: {', '.join(members)}",
            ]
    return "\n\n".join(parts) + "\n"


def _heading(text: str) -> str:
    return f"{text}\n{'-' * len(text)}"


def _class(name: str, kind: type) -> str:
    """Document a class with the methods that the package gives it, inherited or not."""
    methods = {
        method: None
        for parent in kind.__mro__
        for method, value in vars(parent).items()
        if method[0] != "_" and inspect.isfunction(value)
        if value.__module__.startswith("coursekit")
    }
    listed = (f"\n\n   .. automethod:: {m}" for m in sorted(methods, key=lambda m: m != "fit"))
    return f".. autoclass:: {name}\n   :no-members:{''.join(listed)}"
