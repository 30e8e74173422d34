"""Print one PDF a lecture from the built site: `python -m tools.site.handouts`."""

import sys
from pathlib import Path

from playwright.sync_api import Page

from tools import ROOT
from tools.browser import chromium
from tools.build import chosen
from tools.site import SITE

_FOOTER = '<p style="font:8px sans-serif;margin:auto"><span class="pageNumber"></span></p>'


def open_page(page: Page, name: str) -> None:
    """Open a page of the site from its file, and wait until its formulas are laid out."""
    page.goto((SITE / f"{name}.html").as_uri())
    page.wait_for_selector("html.ck-fitted", state="attached")


def load_pictures(page: Page) -> None:
    """Load the pictures that would otherwise wait until they are scrolled to."""
    page.evaluate("Promise.all(ck.all('img').map(i => (i.loading = 'eager', i.decode())))")


def print_lecture(page: Page, name: str, pdf: Path) -> None:
    """Print a lecture with its explanations unfolded, and without its hints and solutions."""
    open_page(page, name)
    page.evaluate("document.querySelectorAll('details:not([class])').forEach(d => d.open = true)")
    load_pictures(page)
    # A link to another page would lead to a folder on the computer that printed it.
    page.evaluate("ck.all('a').forEach(a => a.protocol == 'file:' && a.removeAttribute('href'))")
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
        for lecture in chosen(sys.argv[1:]):
            print_lecture(tab, lecture.stem, ROOT / "handouts" / f"{lecture.stem}.pdf")
            print(f"handouts/{lecture.stem}.pdf")
