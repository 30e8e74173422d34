"""What Python's errors mean in a student's answer, where the line that raises is at fault."""

import re

OVERFLOW = (
    "Your formula breaks down on some inputs: a step overflows, divides by zero or takes the "
    "logarithm of zero. Rearrange it so that no step leaves the range of floating point."
)
_ERRORS = {
    r"TypeError.*(bitwise_xor|for \^)": "In Python a power is written `**`, not `^`.",
    r"^OverflowError: math range": OVERFLOW,
    r"^(NameError|UnboundLocalError)": "This line uses a name that has no value yet.",
    r"^AttributeError: (?!'NoneType)": (
        "This line asks for an attribute that is not there. Check its spelling, and whether you"
        " have a list or an array."
    ),
    r"truth value of an array": (
        "This line needs one truth value, and gets a whole array of them. `if`, `and`, `max` "
        "and `min` do not work entry by entry, but `np.where` and `np.maximum` do."
    ),
    r"only (length-1|size-1|0-dim\w+) arrays": (
        "This line needs one number, and gets an array. The functions of `math` take single "
        "numbers, and those of `np` take arrays."
    ),
    r"^RecursionError": "This function calls itself without end.",
    r"object is not callable": (
        "This line calls something that is no function. Is a `*` missing before a bracket, or "
        "do you mean square brackets?"
    ),
    r"(function|method)' object is not subscriptable": (
        "This line has square brackets after a function. A call takes round ones."
    ),
    r"unsupported operand.*(function|method)'": (
        "This line computes with a function. Call it, with round brackets."
    ),
    r"multiply sequence|unsupported operand.*'list'|only concatenate list": (
        "This line does arithmetic on a list. Make it an array first."
    ),
    r"UFunc\w*Error: Cannot cast": "This line puts fractions into an array of whole numbers.",
    r"TypeError.*(required positional|unexpected keyword|positional arguments? but)": (
        "This line calls a function with the wrong arguments."
    ),
}


def meaning(problem: str) -> str:
    """Return what an error, written as "Type: text", says of its line, or "" if that is unsure."""
    return next((text for sign, text in _ERRORS.items() if re.search(sign, problem[:600])), "")
