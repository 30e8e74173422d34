import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tools import ROOT
from tools.site import SITE
from tools.site.handouts import open_page, print_lecture
from tools.source import lectures

LECTURES = [path.stem for path in lectures()]
RAW_TEX = """() => {
  const page = document.querySelector("article").cloneNode(true);
  const broken = [...page.querySelectorAll("mjx-merror")].map(node => node.textContent);
  page.querySelectorAll("mjx-container, pre, code").forEach(node => node.remove());
  return [...broken, ...page.textContent.match(/.{0,30}(\\$|\\\\[a-z(\\[]).{0,30}/g) ?? []];
}"""
STRANDED_PUNCTUATION = """() => [...document.querySelectorAll("span.math")].filter(formula => {
  const text = formula.nextSibling, mark = new Range();
  if (!formula.checkVisibility() || !/^[.,;:?]/.test(text?.nodeValue ?? "")) return false;
  mark.setStart(text, 0);
  mark.setEnd(text, 1);
  return mark.getBoundingClientRect().left < formula.getBoundingClientRect().right - 2;
}).length"""


@pytest.fixture(scope="module", autouse=True)
def site():
    subprocess.run([sys.executable, "-m", "tools.site"], cwd=ROOT, check=True)


def test_the_site_is_under_60_megabytes():
    assert sum(file.stat().st_size for file in SITE.rglob("*") if file.is_file()) < 60e6


@pytest.mark.parametrize("name", ["index", "notation", "formulas", "api", *LECTURES])
def test_a_page_is_whole_offline_and_fits_a_phone(page, name):
    page.set_viewport_size({"width": 375, "height": 700})
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    open_page(page, name)
    assert page.evaluate(RAW_TEX) == []
    assert page.evaluate("[...document.images].filter(i => !i.naturalWidth || !i.alt).length") == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert not [url for url in requests if url.endswith(".webp")], "frames must load on demand"
    for figure in page.locator("figure:has(input)").all():
        frames = []
        for key in ("End", "Home"):
            figure.locator("input").press(key)
            frames.append(figure.locator("img").evaluate("i => i.decode().then(() => i.src)"))
        first, last = (SITE / frame.partition("/site/")[2] for frame in frames)
        assert first.read_bytes() != last.read_bytes()


def test_no_line_starts_with_the_punctuation_of_a_formula(page):
    open_page(page, "02_gradient_descent")
    for width in range(550, 750, 20):
        page.set_viewport_size({"width": width, "height": 700})
        assert page.evaluate(STRANDED_PUNCTUATION) == 0, width


def test_a_lecture_has_its_download_and_folded_solutions(page):
    open_page(page, "02_gradient_descent")
    download = SITE / page.locator(".ck-download a").get_attribute("href")
    assert download.read_bytes() == (ROOT / "notebooks" / download.name).read_bytes()
    solution = page.locator("details.ck-help", has_text="X.T @ residuals").last
    expect(solution.locator("pre")).to_be_hidden()
    solution.locator("summary").click()
    expect(solution.locator("pre")).to_be_visible()


def test_the_formula_sheet_draws_on_all_eight_lectures(page):
    open_page(page, "formulas")
    expect(page.locator("article h2")).to_have_count(8)


def test_search_works_from_a_file(page):
    page.goto(f"{(SITE / 'search.html').as_uri()}?q=Sylvester")
    expect(page.locator("#search-results")).to_contain_text("Optimisation theory")


def test_a_handout_prints_without_the_solutions_or_links_to_this_computer(page, tmp_path):
    print_lecture(page, "02_gradient_descent", tmp_path / "handout.pdf")
    printed = (tmp_path / "handout.pdf").read_bytes()
    assert printed.count(b"/Type /Page\n") > 8
    assert b"file://" not in printed
    page.emulate_media(media="print")
    expect(page.locator(".ck-help:visible")).to_have_count(0)
