"""The slips that students make in code, as rewritings that undo them. `edits.py` applies them.

Each description completes "Look at …", with {} for the student's own code. A call in a pattern
fits whatever module or object the function comes from.
"""


def _both_ways(*pairs: tuple[str, str]) -> list[tuple[str, str]]:
    return [*pairs, *((new, old) for old, new in pairs)]


def _to(old: str, *new: str) -> list[tuple[str, str]]:
    return [(old, one) for one in new]


_ORDERS = ["A < B", "A <= B", "A > B", "A >= B"]
_REDUCTIONS = ["sum", "mean", "max", "abs", "sqrt", "log", "exp", "sign", "cumsum"]

# (cost, description, [(pattern, replacement), …])
RULES: list[tuple[int, str, list[tuple[str, str]]]] = [
    (0, "the sign in {}", [*_both_ways(("A + B", "A - B")), ("A - B", "B - A"), ("-A", "A")]),
    (
        1,
        "the sign in {}",
        [
            ("A + B", "B - A"),
            ("A - B", "-A - B"),
            ("~A", "A"),
            ("not A", "A"),
            ("exp(A)", "np.exp(-A)"),
        ],
    ),
    (0, "the power in {}", [("A ** B", "A")]),
    (0, "`^` in {}: in Python a power is written `**`", [("A ^ B", "A ** B")]),
    (0, "`//` in {}, which rounds down", [("A // B", "A / B"), ("A // B", "-(-A // B)")]),
    (
        0,
        "the brackets round the division in {}",
        [
            *_both_ways(("A / B * C", "A / (B * C)"), ("A / B + C", "A / (B + C)")),
            *_both_ways(("A / B - C", "A / (B - C)"), ("A + B / C", "(A + B) / C")),
            *_both_ways(("A - B / C", "(A - B) / C"), ("A / B / C", "A / (B / C)")),
            *_both_ways(("A + B / C", "B / (A + C)"), ("A / B + C", "(A + C) / B")),
            *_to("A + B", "B / (1 + A)", "A / (1 + B)"),  # As sympy drops a division by 1.
            ("A / (B + C)", "A / C + B"),
            ("A + B / C + D", "(A + B) / (C + D)"),
            ("A - B / C - D", "(A - B) / (C - D)"),
            ("A - B / C + D", "(A - B) / (C + D)"),
            ("A + B / C + D", "A + B / (C + D)"),
            ("A - B / C + D", "A - B / (C + D)"),
        ],
    ),
    (
        0,
        "the brackets in {}",
        [
            *_both_ways(*((f"A {p} B {s} C", f"A {p} (B {s} C)") for p in "*@" for s in "+-")),
            *_both_ways(*((f"A {s} B {p} C", f"(A {s} B) {p} C") for p in "*@" for s in "+-")),
            *_both_ways(("A + B * C", "B * (A + C)"), ("A * B + C", "(A + C) * B")),
            *_both_ways(("A - B + C", "A - (B + C)"), ("A - B - C", "A - (B - C)")),
            *_both_ways(("A * B @ C", "A * (B @ C)"), ("A @ B * C", "A @ (B * C)")),
            *_both_ways(("-A + B", "-(A + B)"), ("-A - B", "-(A - B)")),
            *[(f"A * B {s} C {t} D", f"A * (B {s} C {t} D)") for s in "+-" for t in "+-"],
            *[(f"A {s} B * C {t} D", f"A {s} B * (C {t} D)") for s in "+-" for t in "+-"],
        ],
    ),
    (
        0,
        "the brackets round the power in {}",
        [
            *_both_ways(*((f"A ** B {s} C", f"A ** (B {s} C)") for s in "+-/")),
            *_both_ways(*((f"A {s} B ** C", f"(A {s} B) ** C") for s in "+-*/@")),
            *_both_ways(("-A ** B", "(-A) ** B")),
            *[(f"A * B ** C {s} D", f"A * B ** (C {s} D)") for s in "+-"],
            ("A ** B - C ** D", "(A - C) ** B"),
        ],
    ),
    (
        1,
        "what is inside the brackets of the function in {}",
        [
            *[(f"{f}(A) {s} B", f"np.{f}(A {s} B)") for f in _REDUCTIONS for s in [*"+-*/", "**"]],
            *[(f"{f}(A {s} B)", f"np.{f}(A) {s} B") for f in _REDUCTIONS for s in [*"+-*/", "**"]],
            *[(f"A {s} {f}(B)", f"np.{f}(A {s} B)") for f in _REDUCTIONS for s in "+-*"],
            *[(f"{f}(A {s} B)", f"A {s} np.{f}(B)") for f in _REDUCTIONS for s in "+-*"],
            *[(f"{f}(A) {s} {f}(B)", f"np.{f}(A {s} B)") for f in _REDUCTIONS for s in "-*/"],
            *[(f"{f}(A / B)", f"np.{f}(A) / np.{f}(B)") for f in ("sum", "mean")],
        ],
    ),
    (
        1,
        "the order of the two functions in {}",
        [
            (f"{f}({g}(A))", f"np.{g}(np.{f}(A))")
            for f in _REDUCTIONS
            for g in _REDUCTIONS
            if f != g
        ],
    ),
    (
        0,
        "the kind of product in {}: `*` works entry by entry, and `@` is the matrix product",
        [*_both_ways(("A * B", "A @ B")), ("dot(A, B)", "A * B")],
    ),
    (
        1,
        "the kind of product in {}",
        _to("A @ B", "np.outer(A, B)") + _to("A * B", "np.outer(A, B)"),
    ),
    (
        1,
        "the order of the product {}",
        [("A @ B", "B @ A"), ("A @ B.T", "A.T @ B"), ("A.T @ B", "A @ B.T")],
    ),
    (
        0,
        "the division in {}: `/` works entry by entry, and does not solve a linear system",
        [
            ("A / B", "np.linalg.solve(B, A)"),
            ("1 / A", "np.linalg.inv(A)"),
            ("A ** -1", "np.linalg.inv(A)"),
            ("A * B / C", "A * np.linalg.solve(C, B)"),
        ],
    ),
    (
        2,
        "whether {} needs an inverse",
        [("A @ B", "np.linalg.solve(A, B)"), ("solve(A, B)", "A @ B")],
    ),
    (1, "the operator in {}", [*_both_ways(("A * B", "A / B"), ("A * B", "A ** B"))]),
    (
        2,
        "the operator in {}",
        [*_both_ways(("A * B", "A + B")), ("A - B", "A / B"), ("A / B", "A - B")],
    ),
    (
        2,
        "the operator in {}",
        [
            *_both_ways(("A - B", "A * B"), ("A + B", "A / B")),
            ("A / B", "A // B"),
            ("A % B", "A // B"),
            ("A // B", "A % B"),
        ],
    ),
    (1, "which way up the fraction {} is", [("A / B", "B / A")]),
    (
        1,
        "the power in {}",
        [*_to("A ** B", "A ** (B - 1)", "A ** (B + 1)"), ("A ** B", "B ** A")],
    ),
    (1, "the comparison {}", [(a, b) for a in _ORDERS for b in _ORDERS if a != b]),
    (
        1,
        "the comparison {}",
        [*_both_ways(("A == B", "A != B")), *_to("A == B", "A <= B", "A >= B")],
    ),
    (1, "the comparison {}", [(old, new) for old in _ORDERS for new in ("A == B", "A != B")]),
    (1, "the condition {}", _both_ways(("A and B", "A or B"), ("A & B", "A | B"))),
    (1, "which way the test goes in {}", [("A if B else C", "C if B else A")]),
    (0, "the transpose {}", [("A.T", "A")]),
    (0, "whether a factor of {} needs a transpose", _to("A @ B", "A.T @ B", "A @ B.T")),
    (3, "what {} should be where a divisor is 0", [("A + B", "np.where(A == 0, 1, A)")]),
    (2, "whether every term belongs in {}", [*_to("A + B", "A", "B"), *_to("A - B", "A", "-B")]),
    (2, "whether every factor belongs in {}", [*_to("A * B", "A", "B"), *_to("A @ B", "A", "B")]),
    (2, "whether the division belongs in {}", [("A / B", "A")]),
    (
        1,
        "the index in {}",
        [("A[B, C]", "A[C, B]"), ("A[B]", "A[:, B]"), ("A[:, B]", "A[B]"), ("A[B, :]", "A[:, B]")],
    ),
    (
        2,
        "the index in {}",
        [*_to("A[B]", "A", "A[B - 1]", "A[B + 1]", "A[np.logical_not(B)]"), ("A[B][C]", "A[C][B]")],
    ),
    (
        1,
        "the slice in {}",
        [(old, "A") for old in ("A[B:]", "A[:B]", "A[B:C]", "A[::-1]", "A[:, B:]")],
    ),
    (
        1,
        "the extra axis in {}",
        [("A[:, None]", "A"), ("reshape(A, -1, 1)", "A"), ("A[None, :]", "A[:, None]")],
    ),
    (1, "{}: `max` does not compare entry by entry", [("max(A, B)", "np.maximum(A, B)")]),
    (1, "{}: `min` does not compare entry by entry", [("min(A, B)", "np.minimum(A, B)")]),
    (1, "whether {} should be a length or its square", [("norm(A)", "np.sum(A ** 2)")]),
    (
        1,
        "the shape of {}",
        [("ones(A)", "np.eye(A)"), ("ones((A, B))", "np.eye(A)"), ("eye(A)", "np.ones(A)")],
    ),
    (1, "{}, which keeps whole numbers whole", [("zeros_like(A)", "np.zeros(np.shape(A))")]),
    (
        1,
        "{}: a list is not an array",
        [("[A, B]", "np.array([A, B])"), ("[A, B, C]", "np.array([A, B, C])")],
    ),
    (
        2,
        "how the pieces are joined in {}",
        [
            (old, "np.append(A, B)")
            for old in (
                "[A, B]",
                "(A, B)",
                "array([A, B])",
                "A + B",
                "concatenate([A, B])",
                "concatenate((A, B))",
                "concatenate(A, B)",
            )
        ],
    ),
    (2, "the order of the entries of {}", _to("[A, B, C]", "[C, B, A]", "[B, C, A]", "[B, A, C]")),
]

# (replacement, description, cost): each adds something round an expression.
WRAPS = [
    ("-A", "the sign of {}", 1),
    ("A.T", "whether {} needs a transpose", 1),
    ("np.abs(A)", "what happens when {} is negative", 1),
    ("A * 2", "a constant factor in {}", 2),
    ("A / 2", "a constant factor in {}", 2),
    ("A ** 2", "the power of {}", 2),
    ("np.sqrt(A)", "the power of {}", 2),
    ("np.sum(A)", "whether {} should be one number", 2),
    ("np.mean(A)", "whether {} should be one number", 2),
    ("A[:, None]", "the shape of {}, and how it broadcasts", 2),
    ("np.ravel(A)", "the shape of {}, and how it broadcasts", 2),
    ("np.diag(A)", "whether {} should be a vector or a diagonal matrix", 2),
    ("A[1:]", "which entries of {} you need", 2),
    ("A[:-1]", "which entries of {} you need", 2),
    ("A[0]", "which entries of {} you need", 3),
    ("np.max(A)", "whether {} should be one number", 3),
    ("np.sum(A, axis=0)", "whether {} should be added up", 3),
    ("np.mean(A, axis=0)", "whether {} should be averaged", 3),
    ("A - np.mean(A, axis=0)", "whether {} should be centred", 3),
    ("np.cumsum(A)", "whether {} should be a running total", 3),
    ("np.maximum(A, 0)", "what happens when {} is negative", 3),
    ("np.where(A == 0, 1, A)", "what happens when {} is 0", 3),
    ("np.sign(A)", "whether you need {} or only its sign", 3),
    ("1 / (1 + np.exp(-A))", "whether {} should be a score or a probability", 3),
    ("np.log(A)", "a function that is missing round {}", 3),
    ("np.exp(A)", "a function that is missing round {}", 3),
    ("1 - A", "whether you need {} or its complement", 3),
    ("1 / A", "which way up {} is", 3),
    ("A * (1 - A)", "a factor that is missing from {}", 3),
    ("np.logical_not(A)", "which entries {} picks", 3),
    ("np.array(A, dtype=float)", "{}, which should be a new array of floats", 3),
]

# (description, functions that are taken for one another)
FAMILIES = [
    ("whether {} should be a sum or a mean", ["np.sum", "np.mean"]),
    ("which average {} takes", ["np.mean", "np.median"]),
    ("whether {} should be a variance or a standard deviation", ["np.var", "np.std"]),
    ("the function in {}", ["np.max", "np.min", "np.sum", "np.mean", "np.argmax"]),
    ("the function in {}", ["np.argmax", "np.argmin"]),
    ("the function in {}", ["np.argmin", "np.min"]),
    ("the function in {}", ["np.maximum", "np.minimum", "max", "min"]),
    ("the base of the logarithm in {}", ["np.log", "np.log10", "np.log2"]),
    ("the function in {}", ["np.log", "np.log1p", "np.exp"]),
    ("the function in {}", ["np.abs", "np.sign", "np.square", "np.sqrt"]),
    ("whether {} should be a total or a running total", ["np.sum", "np.cumsum"]),
    ("the starting values in {}", ["np.zeros", "np.ones"]),
    ("the starting values in {}", ["np.zeros_like", "np.ones_like", "np.copy"]),
    ("the kind of product in {}", ["np.dot", "np.outer", "np.multiply"]),
    ("the function in {}", ["np.sort", "np.argsort"]),
    ("the rounding in {}", ["np.floor", "np.ceil", "np.round"]),
    ("how the pieces are joined in {}", ["np.hstack", "np.vstack", "np.column_stack"]),
    ("how the pieces are joined in {}", ["np.concatenate", "np.hstack", "np.array"]),
]

_ALONG = {
    "sum",
    "mean",
    "std",
    "var",
    "max",
    "min",
    "ptp",
    "cumsum",
    "median",
    "norm",
    "all",
    "any",
}
# (functions, keyword, values, description)
KEYWORDS = [
    (_ALONG | {"argmax", "argmin", "average"}, "axis", ["0", "1"], "the axis of {}"),
    (_ALONG, "keepdims", ["True"], "the shape of {}, and how it broadcasts"),
    ({"std", "var", "cov"}, "ddof", ["0", "1"], "the divisor of {}: N or N − 1"),
    ({"cov"}, "rowvar", ["False"], "whether {} takes rows or columns as the variables"),
    ({"vander"}, "increasing", ["True"], "the order of the columns of {}"),
    ({"array", "zeros", "zeros_like", "full"}, "dtype", ["float"], "{}, which drops fractions"),
]
