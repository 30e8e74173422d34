"""All that the class is given of a sheet: statements and trial inputs, as plain data."""

import json
import keyword
import re
from string import ascii_lowercase
from typing import Any

from coursekit.exercises import Choice, Formula, Function, Value
from coursekit.exercises.feedback import listed
from coursekit.exercises.records import Record, pack, pack_argument
from coursekit.marking.protocol import VERSION, digest
from coursekit.marking.sheet import VARIANTS, Part, Problem, Sheet, Unusable, Written, blaming


def handout(sheet: Sheet, secret: str) -> Record:
    """Return every variant of every question, with nothing that gives an answer away."""
    questions, names = [], []
    for number in range(1, len(sheet.questions) + 1):
        problems = [sheet.draw(secret, number, k) for k in range(VARIANTS)]
        with blaming(sheet.path, f"question {number}"):
            if len({_outline(problem) for problem in problems}) > 1:
                raise ValueError("every variant must have the same title, parts, points and data")
            questions.append([_variant(problem) for problem in problems])
            if json.dumps(_variant(sheet.draw(secret, number, 0))) != json.dumps(questions[-1][0]):
                raise ValueError(
                    "it differs each time that it is drawn. Take all chance from `rng`"
                )
        names += [part.name for part in problems[0].parts]
    for name in names:
        taken = names.count(name) > 1 or keyword.iskeyword(name) or name in ("homework", "np", "sp")
        if taken or not name.isidentifier():
            raise Unusable(f"{sheet.path}: give the part {name!r} a Python name of its own.")
    data = {"version": VERSION, "salt": digest(f"salt {secret}"), "questions": questions}
    return data | {"edition": digest(json.dumps(data))}


def _outline(problem: Problem) -> tuple[Any, ...]:
    parts = [(part.name, part.points, part.question.kind) for part in problem.parts]
    return problem.title, *problem.given, *parts


def _variant(problem: Problem) -> Record:
    return {
        "statement": "\n\n".join([problem.text, *prompts(problem)]),
        "numbers": numbers_in(problem),
        "given": {name: pack_argument(value) for name, value in problem.given.items()},
        "parts": {part.name: _part(part) for part in problem.parts},
    }


def numbers_in(problem: Problem) -> list[str]:
    """Return the numbers in a question's text, which tell whether it is still the same one."""
    return re.findall(r"-?[\d.]*\d", " ".join([problem.text, *(p.text for p in problem.parts)]))


def _part(part: Part) -> Record:
    question = part.question
    if isinstance(question, Written):
        return {"probe": {"kind": question.kind}}
    data: Record = {"probe": question.probe()}
    if question.assess(question.evaluate(question.right_answer())).status != "correct":
        raise ValueError(f"the reference of `{part.name}` would not earn its points")
    if isinstance(question, Choice):
        data["options"] = _options(question)
    elif isinstance(question, Function):
        example = _example(question, part)
        data |= {"example": pack_argument(example), "gives": pack(question.wanted(example))}
        rules = {"keep": sorted(question.keep), "forbid": sorted(question.forbid)}
        data["rules"] = rules | {"rtol": question.rtol, "noun": question.noun}
        data["several"] = question.accept is not None
    else:
        data["shape"] = _shape(question)
    return data


def _options(question: Choice) -> list[str]:
    """Return the options in order, because an author tends to put the right one first."""
    numeric = all(re.fullmatch(r"-?\d*\.?\d+", option) for option in question.options)
    return sorted(question.options, key=float) if numeric else sorted(question.options)


def _shape(question: Any) -> list[int]:
    shape = getattr(question.expected, "shape", ())
    return [n for n in shape if n != 1 or isinstance(question, Value)]


def _example(question: Function, part: Part) -> tuple[Any, ...]:
    trials = [pack_argument(trial) for trial in question.trials]
    for example in [tuple(part.example)] if part.example else question.fresh:
        # Of several trials, one that happens to repeat the example gives little away.
        if pack_argument(example) not in trials or (part.example and len(trials) > 3):
            return example
    raise ValueError(f"give `{part.name}` an `example=` that is not among its trials")


def points(number: float) -> str:
    """Write a number of points."""
    return f"{round(number, 2):g} point{'s' * (number != 1)}"


def prompts(problem: Problem, on_paper: bool = False) -> list[str]:
    """Return the text of each part, with its letter, its points and the form of its answer."""
    texts = []
    for letter, part in zip(ascii_lowercase, problem.parts):
        named = not on_paper or not part.text or isinstance(part.question, Function)
        label = f"**({letter})** " + f"`{part.name}`: " * named
        text = f"{label}{part.text}" + ("\n\n" if part.text.endswith(("|", "```")) else " ")
        worth = points(part.points).replace(" ", "\N{NO-BREAK SPACE}")
        texts.append(f"{text}{_form(part, on_paper)} **[{worth}]**")
        if isinstance(question := part.question, Function):
            example = _example(question, part)
            lines = question.example(example, result=question.wanted(example))
            texts[-1] += f"\n\nA worked example:\n\n```\n{lines}\n```"
    return texts


def _form(part: Part, on_paper: bool) -> str:
    question = part.question
    if isinstance(question, Choice):
        options = _options(question)
        return f"Answer with one of {listed(x if on_paper else f'{x!r}' for x in options)}."
    if isinstance(question, Function):
        names = " or ".join(f"`{name}`" for name in question.forbid)
        banned = f" It may not use {names}." if names else ""
        kept = f" It must leave {listed(question.keep)} unchanged." if question.keep else ""
        return f"Write it as `{part.name}({', '.join(question.names)})`.{banned}{kept}"
    if on_paper or isinstance(question, Written):
        return ""
    shape, noun = _shape(question), "formula" if isinstance(question, Formula) else "number"
    if len(shape) == 1:
        return f"Give a list of {shape[0]} {noun}s."
    if shape:
        return f"Give {' × '.join(map(str, shape))} {noun}s, as a list of rows."
    return f"Give one {noun}."
