"""Print one PDF a lecture from the built site: `python -m tools.site.handouts`."""

from pathlib import Path

from playwright.sync_api import Page

from tools.browser import chromium
from tools.source import lectures

ROOT = Path(__file__).parents[2]
_FOOTER = '<p style="font:8px sans-serif;margin:auto"><span class="pageNumber"></span></p>'


def open_page(page: Page, name: str) -> None:
    """Open a page of the site from its file, and wait for its formulas."""
    page.goto((ROOT / "site" / f"{name}.html").as_uri())
    page.evaluate(
        "async () => { await window.MathJax?.startup?.promise; await document.fonts.ready }"
    )


def print_lecture(page: Page, name: str, pdf: Path) -> None:
    """Print a lecture with its explanations unfolded, and without its hints and solutions."""
    open_page(page, name)
    page.evaluate("document.querySelectorAll('details:not([class])').forEach(d => d.open = true)")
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
