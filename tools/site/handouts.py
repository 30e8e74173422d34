"""Print one PDF a lecture from the built site: `python -m tools.site.handouts`."""

from pathlib import Path

from playwright.sync_api import Page

from tools import ROOT
from tools.browser import chromium
from tools.site import SITE
from tools.source import lectures

_FOOTER = '<p style="font:8px sans-serif;margin:auto"><span class="pageNumber"></span></p>'


def open_page(page: Page, name: str) -> None:
    """Open a page of the site from its file, and wait for its formulas."""
    page.goto((SITE / f"{name}.html").as_uri())
    page.evaluate(
        "async () => { await window.MathJax?.startup?.promise; await document.fonts.ready }"
    )


def print_lecture(page: Page, name: str, pdf: Path) -> None:
    """Print a lecture with its explanations unfolded, and without its hints and solutions."""
    open_page(page, name)
    page.evaluate("document.querySelectorAll('details:not([class])').forEach(d => d.open = true)")
    # A link to another page would lead to a folder on the computer that printed it.
    page.evaluate("document.querySelectorAll('a.internal').forEach(a => a.removeAttribute('href'))")
    page.pdf(
        path=pdf,
        format="A4",
        margin={"top": "18mm", "bottom": "18mm", "left": "20mm", "right": "20mm"},
        display_header_footer=True,
        header_template="<p></p>",
        footer_template=_FOOTER,
    )


if __name__ == "__main__":
    (ROOT / "handouts").mkdir(exist_ok=True)
    with chromium() as tab:
        for lecture in lectures():
            print_lecture(tab, lecture.stem, ROOT / "handouts" / f"{lecture.stem}.pdf")
            print(f"handouts/{lecture.stem}.pdf")
