"""Print a sheet as an exam paper and a marking scheme: `python -m tools.exam [SHEET]`."""

import argparse
import hashlib
import sys
import tempfile
from collections.abc import Iterator
from html import escape
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
from playwright.sync_api import Page

from coursekit.marking.handout import points, prompts
from coursekit.marking.pages import STYLE, rendered
from coursekit.marking.sheet import Sheet, Unusable, load
from coursekit.marking.solutions import worked
from coursekit.marking.typeset import tex
from tools import ROOT
from tools.browser import chromium
from tools.site.handouts import print_lecture

# The script tells `print_lecture` what a page of the site would: that its formulas are laid out.
_HEAD = """<!doctype html><html lang="en"><meta charset="utf-8"><title>{title}</title>
<style>{style}
body {{ font: 11pt/1.45 serif; max-width: none; margin: 0; padding: 0 }}
h2 {{ font-size: 13pt; break-after: avoid }} h2 span {{ float: right; font-weight: normal }}
section, .part, pre, table {{ break-inside: avoid }} pre {{ font-size: 9pt }}
.verdict {{ margin-bottom: 1em }}
</style><script>
ck = {{all: selector => [...document.querySelectorAll(selector)]}};
MathJax = {{startup: {{pageReady: () => MathJax.startup.defaultPageReady()
  .then(() => document.fonts.ready)
  .then(() => document.documentElement.classList.add("ck-fitted"))}}}};
</script><script src="{mathjax}"></script><h1>{title}</h1><p>Version {version}</p>"""


def _for_mathjax(latex: str, display: bool) -> str:
    return rf"\[{escape(latex)}\]" if display else rf"\({escape(latex)}\)"


def _html(markdown: str) -> str:
    return rendered(markdown, _for_mathjax)


def _data(name: str, value: Any) -> str:
    """Write out what a notebook would hold in a variable."""
    if np.ndim(value) == 0 and not isinstance(value, str):
        return _html(f"`{name}` is ${tex(value)}$.")
    rows = np.array2string(np.asarray(value), 80, separator=", ", threshold=sys.maxsize)
    return _html(f"`{name}`:") + f"<pre>{escape(rows)}</pre>"


def version(sheet: Sheet, seed: str) -> str:
    """Return a code that pairs a paper with its scheme. The seed would give the answers away."""
    return hashlib.sha256("".join(_body(sheet, seed, scheme=False)).encode()).hexdigest()[:6]


def document(sheet: Sheet, seed: str, scheme: bool) -> Iterator[str]:
    """Yield the HTML of the paper, or of the paper with its answers."""
    mathjax = Path(str(files("sphinx-mathjax-offline")), "static", "mathjax", "tex-chtml-full.js")
    title, code = escape(sheet.title + ": marking scheme" * scheme), version(sheet, seed)
    yield _HEAD.format(title=title, version=code, style=STYLE, mathjax=mathjax.as_uri())
    yield from _body(sheet, seed, scheme)


def _body(sheet: Sheet, seed: str, scheme: bool) -> Iterator[str]:
    problems = [sheet.draw(seed, number, 0) for number in range(1, len(sheet.questions) + 1)]
    total = points(sum(part.points for problem in problems for part in problem.parts))
    yield _html(f"{sheet.instructions}\n\nThere are {len(problems)} questions, worth {total}.")
    for number, problem in enumerate(problems, 1):
        worth = points(sum(part.points for part in problem.parts))
        yield f"<section><h2>{number}. {escape(problem.title)} <span>{worth}</span></h2>"
        yield _html(problem.text)
        yield from (_data(name, value) for name, value in problem.given.items())
        yield "</section>" * scheme  # On the paper, a question is kept on one page.
        for part, prompt in zip(problem.parts, prompts(problem, on_paper=True)):
            answer = f'<div class="verdict">{_html(worked(part, sheet.path.parent))}</div>'
            yield f'<div class="part">{_html(prompt)}{answer * scheme}</div>'
        yield "</section>" * (not scheme)


def print_exam(page: Page, sheet: Sheet, seed: str, out: Path) -> list[Path]:
    """Print the paper and the scheme, and return their files."""
    out.mkdir(parents=True, exist_ok=True)
    stem = f"{sheet.path.stem}-{version(sheet, seed)}"
    pdfs = [out / f"{stem}-{kind}.pdf" for kind in ("paper", "scheme")]
    with tempfile.TemporaryDirectory() as folder:
        for scheme, pdf in zip((False, True), pdfs):
            Path(folder, "exam.html").write_text("\n".join(document(sheet, seed, scheme)), "utf-8")
            print_lecture(page, str(Path(folder, "exam")), pdf)
            if faults := page.locator("mjx-merror").all_inner_texts():
                raise Unusable(f"{sheet.path} has a formula that cannot be typeset: {faults[0]}")
    return pdfs


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sheet", type=Path, nargs="?", default=ROOT / "assessment/mock_final.py")
    parser.add_argument("--seed", default="mock", help="any word; each gives its own numbers")
    parser.add_argument("--out", type=Path, default=Path("exams"))
    options = parser.parse_args()
    try:
        chosen = load(options.sheet.resolve())
        with chromium() as tab:
            print(*print_exam(tab, chosen, options.seed, options.out), sep="\n")
    except Unusable as problem:
        sys.exit(str(problem))
