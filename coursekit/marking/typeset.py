"""Numbers and formulas in the text of a question."""

import re
from fractions import Fraction
from typing import Any

import numpy as np

from coursekit.exercises.deferred import built, sp


def tex(value: Any) -> str:
    r"""Return a number, a vector, a matrix or a sympy formula as LaTeX, without dollar signs.

    >>> print(tex(2.0), tex([0.1 + 0.2, Fraction(-1, 3)]))
    2 (0.3,\; - \frac{1}{3})
    """
    value = built(value)
    if isinstance(value, Fraction) or hasattr(value, "free_symbols"):
        latex = built(sp.latex(sp.sympify(value)))
        return re.sub(r"(?<![\\a-z])lam(?![a-z])", r"\\lambda", latex)  # Python reserves `lambda`.
    if np.ndim(value) == 0:
        return re.sub(r"e\+?(-?)0*(\d+)", r" \\times 10^{\1\2}", f"{value + 0.0:.10g}")
    if np.ndim(value) == 1:
        return "(" + r",\; ".join(map(tex, value)) + ")"
    rows = r" \\ ".join(" & ".join(map(tex, row)) for row in value)
    return rf"\begin{{pmatrix}} {rows} \end{{pmatrix}}"


def table(rows: dict[str, Any]) -> str:
    """Return a Markdown table with a labelled row for each entry. The first is its heading."""
    cells = [
        [label, *(x if isinstance(x, str) else f"${tex(x)}$" for x in row)]
        for label, row in rows.items()
    ]
    cells.insert(1, [":--"] + ["--:"] * (len(cells[0]) - 1))
    return "\n\n" + "".join(f"| {' | '.join(row)} |\n" for row in cells) + "\n"


def dedented(text: str) -> str:
    """Take away the indentation of a triple-quoted string, which a table in it does not share."""
    indent = re.search(r"^ +(?=\S)", text, re.MULTILINE)
    return re.sub(rf"(?m)^ {{0,{len(indent[0]) if indent else 0}}}", "", text).strip()
