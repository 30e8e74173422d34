"""Do the slides fit? `python -m tools.deck.fit LECTURE ...` also draws them in build/slides/."""

import io
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import nbformat
from PIL import Image, ImageOps
from playwright.sync_api import Page

from tools import ROOT
from tools.browser import chromium, served
from tools.build import chosen
from tools.source import read_source, source_of

SCREENS = [(1280, 720), (1024, 768)]
SMALLEST_TYPE = 84  # per cent of the full size, which is 28 px at 1280 × 720
SMALLEST_FIGURE = 0.9  # of its size in the notebook, where its smallest type is 15 px
COLUMNS, ROWS = 3, 4

_READY = """() => document.querySelector("#last-formula mjx-container")
  && [...document.querySelectorAll("#deck .output")].every(node => node.offsetHeight)
  && [...document.querySelectorAll(".ck-live")].every(n => n.querySelector("img")?.naturalWidth)"""
_MEASURE = """k => {
  show(k, 999);
  const slide = slides[k], all = selector => [...slide.querySelectorAll(selector)];
  // Pictures are stored at twice their size on the page.
  const scale = img => 2 * Math.min(img.width / img.naturalWidth, img.height / img.naturalHeight);
  const prose = slide.cloneNode(true);
  prose.querySelectorAll("pre, code, style, mjx-container, .output").forEach(n => n.remove());
  return {
    cut: [slide, ...all(".item")].some(node => node.scrollWidth > node.clientWidth + 2)
      || slide.scrollHeight > slide.clientHeight + 1,
    type: parseFloat(slide.style.fontSize),
    figure: Math.min(9, ...all(".figure img").map(scale)),
    raw: all("mjx-merror, [mathcolor=red]").length > 0 || prose.textContent.includes("$"),
    error: all(".error").length > 0,
    still: all(".lines").some(item => linesOf(item).length < 2),
  };
}"""


def open_slides(page: Page, address: str) -> None:
    """Open a deck, and wait for its formulas and widgets."""
    page.goto(address)
    wait_for_slides(page)


def wait_for_slides(page: Page) -> None:
    """Wait until the open deck has all its formulas and widgets."""
    page.wait_for_function(_READY, polling=200)
    page.evaluate("document.fonts.ready.then(() => null)")


def faults(page: Page) -> Iterator[str]:
    """Yield what is wrong with each slide of the open deck, on each screen."""
    for width, height in SCREENS:
        page.set_viewport_size({"width": width, "height": height})
        for k in range(page.locator(".slide").count()):
            found = page.evaluate(_MEASURE, k)
            problems = {
                "it does not fit": found["cut"],
                f"its type shrinks to {found['type']}%": found["type"] < SMALLEST_TYPE,
                f"its figure shrinks to {found['figure']:.0%}": found["figure"] < SMALLEST_FIGURE,
                "a formula does not render": found["raw"],
                "a cell raised an error": found["error"],
                "`lines` finds only one line": found["still"],
            }
            if any(problems.values()):
                wrong = "; ".join(problem for problem, is_so in problems.items() if is_so)
                yield f"slide {k + 1} at {width} × {height}: {wrong}"


def contact_sheets(page: Page, stem: Path) -> Iterator[Path]:
    """Draw every slide of the open deck at half size, with all its steps, and yield the files."""
    width, height = SCREENS[0]
    page.set_viewport_size({"width": width, "height": height})
    count = page.locator(".slide").count()
    for sheet, first in enumerate(range(0, count, COLUMNS * ROWS), 1):
        picture = Image.new("RGB", (COLUMNS * width // 2, ROWS * height // 2), "grey")
        for k in range(min(COLUMNS * ROWS, count - first)):
            page.evaluate(f"show({first + k}, 999)")
            shot = Image.open(io.BytesIO(page.screenshot(type="jpeg", quality=90))).reduce(2)
            row, column = divmod(k, COLUMNS)
            picture.paste(ImageOps.crop(shot, 2), (column * shot.width, row * shot.height))
        path = stem.with_name(f"{stem.name}-{sheet}.png")
        picture.save(path, compress_level=1)
        yield path


def _inspect(lecture: Path, sheets: Path) -> list[str]:
    """Present a lecture straight from its source, draw it, and return its faults."""
    for old in sheets.glob(f"{lecture.stem}-*.png"):
        old.unlink()
    with tempfile.TemporaryDirectory() as folder:
        draft = Path(folder, lecture.name)
        nbformat.write(read_source(source_of(lecture)), draft)
        with served("present", draft) as address, chromium() as page:
            open_slides(page, address)
            print(*contact_sheets(page, sheets / lecture.stem), sep="\n")
            return [f"{lecture.stem}, {fault}" for fault in faults(page)]


if __name__ == "__main__":
    (ROOT / "build" / "slides").mkdir(parents=True, exist_ok=True)
    report = [f for path in chosen(sys.argv[1:]) for f in _inspect(path, ROOT / "build" / "slides")]
    sys.exit("\n".join(report) or None)
