"""Build the static site in site/: `python -m tools.site`."""

import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from sphinx.cmd.build import build_main

from tools.site import SITE, SOURCE
from tools.site.lecture import write_page
from tools.site.reference import api_page, formula_sheet
from tools.source import lectures

HERE = Path(__file__).parent


def main() -> int:
    """Assemble Sphinx's sources and build them. Any warning is a failure."""
    for folder in (SOURCE, SITE):
        shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(HERE / "pages", SOURCE)
    shutil.copytree(HERE / "static", SOURCE / "_static")
    with ThreadPoolExecutor(2) as pool:  # The work is done in kernels.
        list(pool.map(partial(write_page, folder=SOURCE), lectures()))
    (SOURCE / "formulas.md").write_text(formula_sheet(lectures()), "utf-8")
    (SOURCE / "api.rst").write_text(api_page(), "utf-8")
    options = ["--quiet", "--fail-on-warning", "-c", HERE, "-d", SOURCE / ".doctrees"]
    html = SOURCE / ".output" / "html"  # myst-nb leaves a folder of its own beside this one.
    status = build_main([str(option) for option in [*options, SOURCE, html]])
    html.rename(SITE)
    # MathJax comes as ten alternative bundles, and the pages load one.
    for bundle in (SITE / "_static" / "mathjax").glob("*.js"):
        if bundle.name != "tex-chtml.js":
            bundle.unlink()
    return status


if __name__ == "__main__":
    if main():
        sys.exit("The site has the problems listed above.")
    megabytes = sum(file.stat().st_size for file in SITE.rglob("*") if file.is_file()) / 1e6
    print(f"Open {SITE / 'index.html'} ({megabytes:.0f} MB in all)")
