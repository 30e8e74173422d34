"""The feedback page for a student, and the page on the class. Neither has or allows a script."""

import functools
import re
import statistics
from collections import Counter
from collections.abc import Callable, Iterable
from html import escape
from pathlib import Path
from urllib.parse import quote

import mistune
from latex2mathml.converter import convert

from coursekit.marking.handout import points, prompts
from coursekit.marking.judging import Answer, Marker, Script, column
from coursekit.marking.ledger import figure
from coursekit.marking.protocol import digest
from coursekit.marking.sheet import Written
from coursekit.marking.solutions import worked

FEEDBACK, CLASS = Path("feedback"), Path("class.html")
STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; max-width: 52em; margin: 2em auto; padding: 0 1em }
pre { background: #f3f4f6; padding: .5em .7em; white-space: pre-wrap; overflow-wrap: anywhere }
table { border-collapse: collapse; margin: .8em 0 }
td, th { border-bottom: 1px solid #ccc; padding: .25em .7em; text-align: left; vertical-align: top }
td p { margin: 0 }
h2 { margin-top: 1.8em; border-bottom: 2px solid #ddd }
math[display=block] { margin: .7em 0 }
.verdict { border-left: 4px solid #8a949e; padding: 0 .8em; margin: .8em 0 1.5em }
.correct { border-color: #009E73 } .wrong, .flags { border-color: #D55E00 }
.bar { display: inline-block; height: .9em; background: #0072B2 }
"""
POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_MATHS = re.compile(r"(?s)(```.*?```|`[^`]*`|\\\$)|\$\$(.+?)\$\$|\$([^$]+)\$")
_markdown = mistune.create_markdown(escape=True, plugins=["table"])


def _mathml(latex: str, display: bool) -> str:
    try:
        return convert(latex, display="block" if display else "inline")
    except Exception:  # It has a class of error for each fault that LaTeX can have.
        return f"<code>{escape(latex)}</code>"


@functools.lru_cache(maxsize=4096)
def rendered(text: str, maths: Callable[[str, bool], str] = _mathml) -> str:
    """Return the sheet's Markdown as HTML. A submission's text goes through `escape` instead."""
    formulas: list[str] = []

    def set_aside(match: re.Match[str]) -> str:
        if match[1]:
            return match[1]
        formulas.append(maths(match[2] or match[3], bool(match[2])))
        return f"\ue000{len(formulas) - 1}\ue001"

    html = str(_markdown(_MATHS.sub(set_aside, text.replace("\ue000", ""))))
    return re.sub("\ue000(\\d+)\ue001", lambda match: formulas[int(match[1])], html)


def _page(title: str, body: Iterable[str]) -> bytes:
    head = (
        f'<meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="{POLICY}">'
        f'<meta name="viewport" content="width=device-width"><title>{escape(title)}</title>'
    )
    lines = [
        f'<!doctype html><html lang="en">{head}<style>{STYLE}</style>',
        f"<h1>{escape(title)}</h1>",
        *body,
    ]
    return "\n".join(lines).encode(errors="replace")


def _table(*rows: Iterable[str]) -> str:
    tags = ["th", *["td"] * len(rows)]
    lines = ("".join(f"<{tag}>{cell}</{tag}>" for cell in row) for tag, row in zip(tags, rows))
    return f"<table><tr>{'</tr><tr>'.join(lines)}</tr></table>"


def _pre(text: str) -> str:
    return f"<pre>{escape(text[:50_000])}</pre>" if text.strip() else ""


def page_name(script: Script, shared: bool) -> Path:
    """Return a page's file, named safely on any system, and by the student's id if that will do."""
    name = re.sub(r"[^a-z0-9_@-]", "_", script.student.lower())[:60]
    odd = (
        shared
        or name != script.student.lower()
        or re.fullmatch(r"con|prn|aux|nul|(com|lpt)\d|", name)
    )
    return FEEDBACK / (
        f"{name or 'no-id'}.{digest(script.file)[:8]}.html" if odd else f"{name}.html"
    )


def feedback_page(marker: Marker, script: Script) -> bytes:
    """Return a student's questions, code, points and mistakes."""
    marks = [
        f"{figure(script.marks[c]) or '–'} / {figure(top)}" for c, top in marker.columns.items()
    ]
    total = (
        f"<b>{figure(script.marks['total']) or '–'} / {figure(sum(marker.columns.values()))}</b>"
    )
    body = [
        f"<p>For <b>{escape(script.student or '?')}</b>, who handed in {escape(script.file)}</p>",
        _table([*marker.columns, "total"], [*marks, total]),
        *(f'<p class="verdict flags">{escape(flag)}</p>' for flag in script.flags),
    ]
    for number, problem in script.problems.items():
        body += [f"<h2>{number}. {escape(problem.title)}</h2>", rendered(problem.text)]
        for part, prompt in zip(problem.parts, prompts(problem)):
            answer = script.answers[part.name]
            written = isinstance(part.question, Written)
            mark = script.marks[column(number, problem, part)] if written else answer.earned
            body += [rendered(prompt), _pre(answer.code), _verdict(answer, mark)]
            if answer.verdict.status != "correct":
                model = rendered(worked(answer.part, marker.sheet.path.parent))
                body.append(f"<details><summary>Model answer</summary>{model}</details>")
            body.append("</div>")
    if script.other_code:
        body += ["<h2>Other code</h2>", _pre("\n\n".join(script.other_code))]
    return _page(marker.sheet.title, body)


def _verdict(answer: Answer, mark: float | None) -> str:
    verdict = answer.verdict
    sign = {"correct": "✓", "wrong": "✗"}.get(verdict.status, "○")
    score = (
        "To be marked by a person"
        if mark is None
        else f"{figure(mark)} of {points(answer.part.points)}"
    )
    flag = f"<p>Flagged: {escape(answer.flag)}.</p>" if answer.flag else ""
    words = rendered(f"**{sign} {score}.** {verdict.summary}")
    return f'<div class="verdict {verdict.status}">{words}{flag}{_pre(verdict.detail)}'


def class_page(marker: Marker, pages: dict[Path, Script], absent: list[str] | None) -> bytes:
    """Return the spread of marks, how each question went, and what needs a person."""
    scripts, out_of = list(pages.values()), sum(marker.columns.values())
    totals = [total for script in scripts if (total := script.marks["total"]) is not None]
    waiting = sum(script.is_waiting for script in scripts)
    body = [
        f"<p>Submissions: {len(scripts)}. Marked: {len(totals)}. To mark by hand: {waiting}.</p>"
    ]
    if totals:
        body += ["<h2>The spread of marks</h2>", _spread(totals, out_of)]
    for number, problem in marker.outline.items():
        rows = [
            _how_it_went(part.name, column(number, problem, part), scripts)
            for part in problem.parts
        ]
        body += [
            f"<h2>{number}. {escape(problem.title)}</h2>",
            _table(["Part", "Right", "Commonest mistakes"], *rows),
        ]
    if absent is not None:
        body += ["<h2>Not handed in</h2>", f"<p>{escape(', '.join(absent)) or 'Nobody.'}</p>"]
    rows = [
        [
            f'<a href="{quote(path.as_posix())}">{escape(s.student or s.file)}</a>',
            figure(s.marks["total"]),
            "<br>".join(map(escape, s.flags)),
        ]
        for path, s in sorted(pages.items(), key=lambda item: not needs_a_look(item[1]))
    ]
    body += ["<h2>Submissions</h2>", _table(["Student", "Total", "Flags"], *rows)]
    return _page(f"{marker.sheet.title}: the class", body)


def needs_a_look(script: Script) -> list[str]:
    """Return the flags that are not routine."""
    return [f for f in script.flags if not f.startswith(("to mark by hand", "changed by hand"))]


def _spread(totals: list[float], out_of: float) -> str:
    counts = Counter(min(max(int(10 * total / out_of), 0), 9) for total in totals)
    unit = 16 / max(counts.values())
    rows = [
        [
            f"{figure(k * out_of / 10)} to {'under ' * (k < 9)}{figure((k + 1) * out_of / 10)}",
            f'<span class="bar" style="width:{unit * counts[k]:.1f}em"></span> {counts[k]}',
        ]
        for k in reversed(range(10))
    ]
    mean, median = statistics.mean(totals), statistics.median(totals)
    summary = f"Mean {mean:.1f} and median {figure(median)}, out of {figure(out_of)}."
    return f"<p>{summary}</p>{_table(['Total', 'Students'], *rows)}"


def _how_it_went(name: str, place: str, scripts: list[Script]) -> list[str]:
    answers = [(s.answers[name], s.marks[place]) for s in scripts if name in s.answers]
    if answers and isinstance(answers[0][0].part.question, Written):
        marks = [mark for _, mark in answers if mark is not None]
        mean = (
            f"Mean {statistics.mean(marks):.1f} of {points(answers[0][0].part.points)}. "
            if marks
            else ""
        )
        return [
            f"<code>{name}</code>",
            "",
            f"<p>{mean}Marked or left blank: {len(marks)} of {len(answers)}.</p>",
        ]
    verdicts = [answer.verdict for answer, _ in answers]
    right = sum(verdict.status == "correct" for verdict in verdicts)
    # One mistake reads differently in each variant, but only in its numbers.
    kinds: dict[str, list[str]] = {}
    for verdict in (verdict for verdict in verdicts if verdict.status != "correct"):
        known = verdict.diagnosed or verdict.status != "wrong"
        words = verdict.summary if known else "Wrong, but no listed or usual mistake fits."
        kinds.setdefault(re.sub(r"-?[\d.]*\d", "", words), []).append(words)
    common = sorted(kinds.values(), key=lambda texts: (-len(texts), texts))[:3]
    share = f"{right / len(verdicts):.0%}&nbsp;({right}/{len(verdicts)})" if verdicts else ""
    return [
        f"<code>{name}</code>",
        share,
        "".join(rendered(f"**{len(t)} ×** {t[0]}") for t in common),
    ]
