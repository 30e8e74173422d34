import nbformat
import pytest
from playwright.sync_api import expect

from coursekit.commands.lectures import shipped
from coursekit.commands.slides import make_slides
from tools.browser import nudge, served, wait_until_idle

SMALLEST_TYPE = 17  # pixels of 720, for code; prose is half as large again
MEASURE = """slide => {
  const content = `.jp-RenderedHTMLCommon :is(h1, h2, p, li, td, pre, mjx-container),
    .jp-RenderedText pre, img, .widget-label`;
  const shown = [...slide.querySelectorAll(content)]
    .filter(node => node.getClientRects().length && node.checkVisibility());
  const outside = node => {
    const box = node.getBoundingClientRect();
    return box.top < 0 || box.left < 0 || box.bottom > innerHeight || box.right > innerWidth
      || (node.clientWidth && node.scrollWidth > node.clientWidth + 8);
  };
  const sizes = shown.filter(node => node.textContent.trim())
    .map(node => parseFloat(getComputedStyle(node).fontSize));
  return {shown: shown.length, outside: shown.filter(outside).length, type: Math.min(99, ...sizes),
          scrolls: slide.offsetHeight > innerHeight};
}"""


@pytest.mark.parametrize("path", shipped(), ids=lambda path: path.stem)
def test_every_slide_fits_and_every_slider_works(page, path):
    notebook = nbformat.read(path, 4)
    make_slides(notebook)
    slides = {
        k: c for k, c in enumerate(notebook.cells) if c.metadata.slideshow["slide_type"] == "slide"
    }
    faults = []
    with served("present", path.name[:2]) as address:
        page.goto(address)
        wait_until_idle(page)
        page.locator(".jp-deck-mod-visible h1").click()
        for k, cell in slides.items():
            slide = page.locator(f'.jp-deck-mod-visible[data-windowed-list-index="{k}"]')
            expect(slide).to_be_visible(timeout=20_000)
            if "@ck.live" in cell.source:
                nudge(slide)
                slide.focus()
            elif "$" in cell.source and cell.cell_type == "markdown":
                slide.locator("mjx-container").first.wait_for()
            found = slide.evaluate(MEASURE)
            if (
                not found["shown"]
                or found["outside"]
                or found["scrolls"]
                or found["type"] < SMALLEST_TYPE
            ):
                faults.append(f"cell {k + 1} ({cell.source[:70]!r}): {found}")
            page.keyboard.press("Space")
        page.goto("about:blank")
    assert not faults, "\n".join(faults)
