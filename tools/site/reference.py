"""The pages for look-up that are drawn from the lectures and the package."""

import re
from pathlib import Path

import nbformat

import coursekit

SUMMARY = "> **To remember**"
_INTERFACE = ["plots.style", "plots.picture", "plots.views", "widgets.figure", "widgets.controls"]


def formula_sheet(lectures: list[Path]) -> str:
    """Return the "To remember" box of each lecture, on one page."""
    parts = [
        "# Formula sheet",
        "The summary of each lecture. See also the [notation](notation.md).",
    ]
    for path in lectures:
        texts = [cell.source for cell in nbformat.read(path, 4).cells]
        for box in (text.removeprefix(SUMMARY) for text in texts if text.startswith(SUMMARY)):
            parts += [f"## [{texts[0][2:]}]({path.name})", re.sub(r"(?m)^> ?", "", box)]
    return "\n\n".join(parts)


def api_page() -> str:
    """Return a page on every module of mathematics, and on the figures and the exercises."""
    package = Path(coursekit.__file__).parent
    files = sorted([*package.glob("[a-z]*.py"), *package.glob("trees/[a-z]*.py")])
    modules = [".".join(file.relative_to(package).with_suffix("").parts) for file in files]
    modules += [*_INTERFACE, "exercises.catalogue", "exercises.task"]
    names = ", ".join(f"`{name}`" for name in coursekit.__all__)
    parts = [
        "API reference\n=============",
        f"After `import coursekit as ck`, these are at hand as `ck.name`: {names}. "
        "Import anything else from its module.",
    ]
    for module in modules:
        parts += [f"{module}\n{'-' * len(module)}", f".. automodule:: coursekit.{module}"]
    return "\n\n".join(parts) + "\n"
