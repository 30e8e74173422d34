"""Telling a student whether an answer has the right form, from the handout alone."""

from typing import Any

import numpy as np

from coursekit.exercises import Choice, Function
from coursekit.exercises.diagnoses import shaped_like, shown, wrong_shape
from coursekit.exercises.feedback import listed
from coursekit.exercises.records import Record, unpack, unpack_argument

_NEEDS = {
    "value": "Give numbers only.",
    "formula": "Give a sympy formula in the symbols of this cell, without quotes.",
    "function": "Pass the function itself, with no brackets after its name.",
}


def inspected(part: Record, result: Record, answer: Any) -> tuple[str, str, str]:
    """Return what is amiss in a few words, or "", then a message and what it quotes."""
    kind = part["probe"]["kind"]
    if result.get("gap") or result.get("stub"):
        return "Not attempted", "○ **Not attempted.** Replace each `...` and run this again.", ""
    if "unusable" in result:
        return _fault(_NEEDS[kind], f"Yours is {result['unusable']}")
    if kind == "function":
        return _function(part, result, answer)
    if kind == "written":
        return "", "● **Recorded**, for a person to read:", result["text"]
    if kind == "choice":
        options = part["options"]
        if not any(Choice(x, {x: ""}).assess(result).status == "correct" for x in options):
            return _fault(
                f"Give one of {listed(map(repr, options))}.", f"Yours is {result['shown']}"
            )
        return "", "● **Recorded.**", result["text"]
    numbers, blank = unpack(result["numbers"]), np.zeros(part["shape"])
    sample = numbers[0] if kind == "formula" else shaped_like(numbers, blank)
    yours = shown(answer if kind == "formula" else sample)
    if shape := wrong_shape([sample], [blank], "answer"):
        return _fault(shape, yours)
    if kind == "formula" and (extra := set(result["symbols"]) - set(part["probe"]["points"][0])):
        return _fault(
            f"Use only the symbols that this cell defines, not {listed(sorted(extra))}.", yours
        )
    if np.isnan(numbers).all():
        return _fault("That is not a real number.", yours)
    return "", "● **Recorded.**", yours


def _fault(words: str, detail: str) -> tuple[str, str, str]:
    return "In the wrong form", f"✗ **Wrong form.** {words}", detail


def _function(part: Record, result: Record, answer: Any) -> tuple[str, str, str]:
    """Check a function on the worked example, as if that were an exercise with one trial."""
    arguments, expected = unpack_argument(part["example"]), unpack(part["gives"])
    accept = (lambda *_: True) if part["several"] else None
    example = Function(lambda *_: expected, lambda _: [arguments], accept=accept, **part["rules"])
    vars(example)["names"] = part["probe"]["names"]
    tried = example.evaluate(answer)
    verdict = example.assess(tried)
    if verdict.status != "correct":
        words = verdict.summary.replace(example.undiagnosed(1), "")
        failing = "✗ **Recorded, but it fails the worked example.**"
        return "Failing the worked example", f"{failing} {words}", verdict.detail
    last, count = result["trials"][-1], len(result["trials"])
    if "numbers" not in last:
        trial = tuple(map(unpack_argument, part["probe"]["trials"][count - 1]))
        error = f"{last.get('code', '')}\n{last.get('error', 'No result')}: {last.get('text', '')}"
        return _fault("It gives no numbers for these inputs.", f"{example.example(trial)}\n{error}")
    words = f"● **Recorded** on {count} inputs. It agrees with the worked example."
    if part["several"]:
        words = f"● **Recorded** on {count} inputs. Several results are right; compare these."
    return "", words, example.example((), example=expected, yours=example.results(tried)[0])
