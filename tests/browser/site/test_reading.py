import json
import math
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from tools import ROOT
from tools.site import SITE
from tools.site.handouts import load_pictures, open_page, print_lecture
from tools.site.npm import fetch

AXE = "axe-core@4.14.1", "e6b0ce02b84d892e2e33e403485e7f3d6c29e2be6df65daf44d89ba564139745"
PHONE = {"width": 390, "height": 800}
RAW_TEX = """() => {
  const page = document.querySelector("article").cloneNode(true);
  const broken = [...page.querySelectorAll("mjx-merror")].map(node => node.textContent);
  ck.all("mjx-container, pre, code, textarea, script", page).forEach(node => node.remove());
  return [...broken, ...page.textContent.match(/.{0,30}(\\$|\\\\[a-z(\\[]).{0,30}/g) ?? []];
}"""
STRANDED_PUNCTUATION = """() => [...document.querySelectorAll("span.math")].filter(formula => {
  const text = formula.nextSibling, mark = new Range();
  if (!formula.checkVisibility() || !/^[.,;:?]/.test(text?.nodeValue ?? "")) return false;
  mark.setStart(text, 0);
  mark.setEnd(text, 1);
  return mark.getBoundingClientRect().left < formula.getBoundingClientRect().right - 2;
}).length"""
# Formulas that reach past a box that clips them, where no cue follows that box.
CUT_OFF = """() => ck.all("article mjx-math").filter(math => {
  const {left, right} = math.getBoundingClientRect();
  for (let box = math.parentElement; math.checkVisibility() && box; box = box.parentElement) {
    const edges = box.getBoundingClientRect();
    if (getComputedStyle(box).overflowX == "visible") continue;
    if (left < edges.left - 3) return true;
    if (right > edges.right + 3) return !box.nextElementSibling?.matches(".ck-more");
  }
}).map(math => math.parentElement.textContent)"""
# The house style's smallest type is 11 points, at 100 pixels to the inch.
TYPE_SIZES = """() => ck.all(".ck-piece img").map(image =>
  11 * 100 / 72 * image.width / getComputedStyle(image).getPropertyValue("--width"))"""
# Moves a control to each end and to the middle, and gives what the figure shows at each.
SWEEP = """async control => {
  const figure = control.closest("figure"), last = control.dataset.size - 1, seen = [];
  for (const position of [0, last, last >> 1]) {
    const inputs = ck.all("input", control), input = inputs[position] ?? inputs[0];
    Object.assign(input, input.type == "range" ? {value: position} : {checked: true});
    delete figure.dataset.shown;
    input.dispatchEvent(new Event("input", {bubbles: true}));
    while (!figure.dataset.shown && !figure.querySelector(".ck-trouble").textContent)
      await new Promise(done => setTimeout(done, 10));
    seen.push(figure.querySelector("img").src + figure.querySelector(".ck-picture").textContent);
  }
  return seen;
}"""
AUDIT = """async () => (await axe.run({
  runOnly: ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"], resultTypes: ["violations"],
})).violations.map(v => [v.id, v.nodes.length, v.nodes[0].html, v.nodes[0].failureSummary])"""


def soup(name):
    return BeautifulSoup((SITE / f"{name}.html").read_text("utf-8"), "html.parser")


def unfold(page):
    page.evaluate("""async () => {
      ck.all("article details").forEach(fold => fold.open = true);
      await new Promise(done => setTimeout(done, 300));
    }""")


def test_the_site_is_under_250_megabytes():
    assert sum(file.stat().st_size for file in SITE.rglob("*") if file.is_file()) < 250e6


def test_a_page_is_whole_from_disk_light_and_fits_a_phone(page, any_page):
    page.set_viewport_size(PHONE)
    fetched, failed = set(), []
    page.on("request", lambda request: fetched.add(unquote(urlsplit(request.url).path)))
    page.on("requestfailed", lambda request: failed.append(request.url))
    open_page(page, any_page)
    load_pictures(page)
    assert failed == []
    assert sum((SITE / path).stat().st_size for path in fetched if path.startswith("/")) < 3e6
    assert not [path for path in fetched if "/runtime/" in path]
    unfold(page)
    assert page.evaluate(RAW_TEX) == []
    assert page.evaluate(CUT_OFF) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    assert all(size >= 10 for size in page.evaluate(TYPE_SIZES))
    assert page.evaluate("ck.all('mjx-container').filter(f => f.tabIndex >= 0).length") == 0
    assert page.evaluate("ck.all('mjx-container:not(:has(math))').length") == 0
    assert page.evaluate("ck.all('figure').filter(f => !f.querySelector('img').alt).length") == 0


def test_axe_finds_no_fault_on_a_light_desktop_or_a_dark_phone(page, any_page):
    script = fetch(*AXE) / "axe.min.js"
    open_page(page, any_page)
    page.add_script_tag(path=script)
    assert page.evaluate(AUDIT) == []
    page.emulate_media(color_scheme="dark")
    page.set_viewport_size(PHONE)
    unfold(page)
    assert page.evaluate(AUDIT) == []


def test_every_combination_of_the_notebooks_controls_has_its_frame(lecture):
    cells = nbformat.read(ROOT / "notebooks" / f"{lecture}.ipynb", 4).cells
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    stored = [output.get("metadata", {}).get("coursekit", {}).get("controls") for output in outputs]
    figures = soup(lecture).select("figure[data-frames]")
    for figure, described in zip(figures, filter(None, stored), strict=True):
        sizes = [int(control["data-size"]) for control in figure.select(".ck-control")]
        assert len(sizes) == len(described) and min(sizes) > 1
        script = (SITE / f"{figure['data-frames']}.js").read_text()
        frames = json.loads(script.partition("=")[2].rstrip(";\n"))["frames"]
        assert len(frames) == math.prod(sizes)
        assert all((SITE / f"{figure['data-frames']}-{f[0]}.webp").exists() for f in frames)


def test_every_control_moves_its_figure_from_disk(page, lecture):
    open_page(page, lecture)
    for figure in page.locator("figure[data-frames]").all():
        for control in figure.locator(".ck-control").all():
            assert len(set(control.evaluate(SWEEP))) > 1, control.inner_text()
        expect(figure.locator(".ck-trouble")).to_be_empty()


def test_a_blind_reader_hears_a_sliders_name_its_value_and_what_it_did(page):
    open_page(page, "00_start_here")
    slider = page.get_by_role("slider", name="point")
    expect(slider).to_have_attribute("aria-valuetext", "1.5")
    expect(slider).to_have_attribute("aria-valuenow", "1.5")
    slider.press("End")
    expect(slider).to_have_attribute("aria-valuetext", "2")
    expect(page.locator("figure [role=status]").first).to_have_text("The slope is 9.00")


def test_a_frame_that_fails_to_load_is_reported_and_the_next_one_shows(page, address):
    page.goto(f"{address}00_start_here.html")
    page.route("**/*.webp", lambda route: route.abort())
    page.get_by_role("slider", name="point").press("End")
    expect(page.locator("figure .ck-trouble").first).to_contain_text("out of date")
    page.unroute("**/*.webp")
    page.get_by_role("slider", name="point").press("ArrowLeft")
    expect(page.locator("figure .ck-piece").first).to_contain_text("The slope is 6.19")
    expect(page.locator("figure .ck-trouble").first).to_be_empty()


def test_no_line_starts_with_the_punctuation_of_a_formula(page):
    open_page(page, "07_regularisation")
    for width in range(550, 750, 40):
        page.set_viewport_size({"width": width, "height": 700})
        assert page.evaluate(STRANDED_PUNCTUATION) == 0, width


def test_solutions_are_folded_and_jupyters_menus_are_out_of_the_way(page):
    open_page(page, "00_start_here")
    solution = page.locator("details.ck-help", has_text="Solution").first
    expect(solution.locator("pre")).to_be_hidden()
    solution.locator("summary").click()
    expect(solution.locator("pre")).to_be_visible()
    shown = page.locator("article").inner_text()
    assert "On this site" in shown
    assert "Restart Kernel" not in shown and "toolbar" not in shown


def test_the_formula_sheet_draws_on_every_lecture(built):
    linked = {link["href"] for link in soup("formulas").select("article h2 a.reference")}
    assert linked >= {f"{name}.html" for name in built if 1 <= int(name[:2]) <= 8}


def test_every_link_within_the_site_leads_to_its_place():
    pages = {file.name: soup(file.stem) for file in SITE.glob("*.html")}
    places = {name: {"", *(tag["id"] for tag in p.select("[id]"))} for name, p in pages.items()}
    for name, content in pages.items():
        # A draft leaves its links to the other lectures unresolved, and marks them.
        for link in (urlsplit(a["href"]) for a in content.select("a[href]:not(:has(.myst))")):
            if not link.scheme and not link.path.startswith("_static"):
                assert unquote(link.fragment) in places[link.path or name], (name, link)


def test_the_api_opens_on_the_estimators_and_lists_their_methods():
    names = [term["id"] for term in soup("api").select("dt[id]")]
    assert names[0].count(".") == 1
    assert {"coursekit.Ridge.fit", "coursekit.Ridge.predict", "coursekit.live"} <= set(names)
    assert "coursekit.BoostedClassifier.predict_proba" in names
    assert not [name for name in names if "._" in name]


@pytest.mark.parametrize("query", ["k-fold", "Regularization", "early stopping", "ridge"])
def test_search_from_disk_leads_to_the_place_in_a_lecture(page, query):
    page.goto(f"{(SITE / 'search.html').as_uri()}?q={query}")
    expect(page.locator("#search-status")).to_contain_text("found")
    links = page.locator("#search-results a").evaluate_all("all => all.map(a => a.href)")
    in_api = ["/api.html" in link for link in links]
    assert in_api == sorted(in_api)
    expect(page.locator("#search-results mark").first).to_be_visible()
    assert "/07_regularisation.html#" in links[0]
    page.locator("#search-results a").first.click()
    page.wait_for_selector("html.ck-fitted", state="attached")
    expect(page.locator(":target")).to_be_in_viewport()


def test_on_a_phone_a_link_lands_at_the_top_of_the_screen(page):
    page.set_viewport_size(PHONE)
    page.goto(f"{(SITE / 'search.html').as_uri()}?q=k-fold")
    page.locator("#search-results a").first.click()
    page.wait_for_selector("html.ck-fitted", state="attached")
    page.wait_for_timeout(500)  # Anything that is still to move has moved.
    assert 0 < page.locator(":target").bounding_box()["y"] < 150


@pytest.mark.parametrize("query", ["p-norm", "", "(a+[", "<img src=x>", "λ", "zzzzqq"])
def test_search_takes_any_text(page, query):
    page.goto((SITE / "search.html").as_uri())
    page.get_by_label("Words to find").fill(query)
    with page.expect_navigation():
        page.get_by_label("Words to find").press("Enter")
    expect(page.locator("#search-status")).to_contain_text("found" if query else "Type a word")
    expect(page.locator("article img")).to_have_count(0)


def test_a_handout_has_the_exercises_but_no_solutions_or_links_to_this_computer(page, tmp_path):
    print_lecture(page, "07_regularisation", tmp_path / "handout.pdf")
    printed = (tmp_path / "handout.pdf").read_bytes()
    assert printed.count(b"/Type /Page\n") > 8
    assert b"file://" not in printed
    page.emulate_media(media="print")
    expect(page.locator(".ck-help:visible, .ck-check:visible")).to_have_count(0)
    expect(page.locator("#answer-ridge_solution pre")).to_be_visible()
