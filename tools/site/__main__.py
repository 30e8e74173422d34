"""Build the static site in site/: `python -m tools.site [LECTURE ...]`."""

import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from sphinx.cmd.build import build_main

from tools.build import chosen
from tools.site import HERE, SITE, SOURCE, answers, runtime
from tools.site.checkable import checkable
from tools.site.drawing import drawn
from tools.site.lecture import cells_of, write_page
from tools.site.links import for_sphinx
from tools.site.reference import api_page, formula_sheet
from tools.source import NOTEBOOKS

# Sphinx's own search, and the bundles and speech rules of MathJax that no page loads.
_UNUSED = ["searchindex.js", "_static/searchtools.js", "_static/mathjax/[a-su-z]*.js"]
_UNUSED += ["_static/mathjax/tex-[ms]*.js", "_static/mathjax/tex-chtml-*.js"]


def main(numbers: list[str]) -> int:
    """Build the site, or a draft of it with only some lectures. Any warning is a failure."""
    lectures = chosen(numbers)
    with ThreadPoolExecutor(2) as pool:  # The work is done in kernels.
        folders = list(pool.map(partial(drawn, strict=not numbers), lectures))
    shutil.rmtree(SOURCE, ignore_errors=True)
    shutil.copytree(HERE / "pages", SOURCE)
    shutil.copytree(HERE / "static", SOURCE / "_static")
    _write_lectures(folders)
    _write_reference(lectures)
    options = ["--quiet", "--fail-on-warning", "-c", HERE, "-d", SOURCE / ".doctrees"]
    if numbers:
        options += ["-D", "suppress_warnings=myst.xref_missing"]
    html = SOURCE / ".output" / "html"  # myst-nb leaves a folder of its own beside this one.
    status = build_main([str(option) for option in [*options, SOURCE, html]])
    for file in [file for pattern in _UNUSED for file in html.glob(pattern)]:
        file.unlink()
    if runtime.can_be_built():
        runtime.write_runtime(html / "runtime")
    else:
        print("Left out: checking answers in the page. Install Node.js and npm, and build again.")
    shutil.rmtree(SITE, ignore_errors=True)
    html.rename(SITE)
    return status


def _write_lectures(folders: list[Path]) -> None:
    asked = {folder: answers.requests(cells_of(folder)) for folder in folders}
    every = [request for requests in asked.values() for request in requests]
    working, rows = checkable(every), []
    for folder, requests in asked.items():
        write_page(folder, SOURCE, working)
        names = [request["name"] for request in requests if request["name"] in working]
        rows.append((f"{folder.name}.html", cells_of(folder)[0].source.removeprefix("# "), names))
    (SOURCE / "progress.html").write_text(answers.progress_table("Lecture", rows), "utf-8")
    others = ", ".join(request["name"] for request in every if request["name"] not in working)
    print(f"{len(working)} of {len(every)} exercises suit the browser. Not: {others or 'none'}.")


def _write_reference(lectures: list[Path]) -> None:
    (SOURCE / "formulas.md").write_text(formula_sheet(lectures), "utf-8")
    (SOURCE / "api.rst").write_text(api_page(), "utf-8")
    shutil.copy(NOTEBOOKS / "glossary.md", SOURCE)
    for page in SOURCE.glob("*.md"):
        page.write_text(for_sphinx(page.read_text("utf-8")), "utf-8")


if __name__ == "__main__":
    try:
        if main(sys.argv[1:]):
            sys.exit("The site has the problems listed above.")
    except subprocess.CalledProcessError as error:
        sys.exit(f"The site was not built, because this failed: {' '.join(map(str, error.cmd))}")
    megabytes = sum(file.stat().st_size for file in SITE.rglob("*") if file.is_file()) / 1e6
    print(f"Open {SITE / 'index.html'} ({megabytes:.0f} MB in all), or run `make serve`.")
