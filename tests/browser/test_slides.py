import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from PIL import Image
from playwright.sync_api import expect

from coursekit.commands.lectures import shipped
from tools.browser import nudge, served
from tools.deck.fit import faults, open_slides, wait_for_slides
from tools.source import read_source

SOURCE = r"""# A short deck

```python
import coursekit as ck
from coursekit import plots
```

## 1. Lines

<!-- slide lines: A derivation -->
$$\begin{aligned} a &= \begin{pmatrix} 1 \\ 2 \end{pmatrix} \\ b &= 2 \\ c &= 3 \end{aligned}$$

> **Predict.** How steep?

```python
fig, ax = plots.figure()
controls = dict(k=ck.slider([0.2, 0.4, 0.6, 0.8, 1], "slope", 0.6), style=ck.switch(["-", "--"]))


@ck.live(fig, "A line through the origin.", **controls)
def line(k, style):
    ax.plot([0, 1], [0, k], style)
    ax.set_title(f"Rise = {10 * k:.1f}")
```

```python
ck.exercise("warm_up").check(1 / 0)
```

<!-- hands: A vote
Which?

- [ ] This one
- [x] That one

Because of the slope.
-->
"""


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    folder = tmp_path_factory.mktemp("deck")
    (folder / "short.md").write_text(SOURCE, "utf-8")
    nbformat.write(read_source(folder / "short.md"), folder / "short.ipynb")
    with served("present", folder / "short.ipynb") as address:
        yield address


@pytest.fixture
def deck(page, address):
    open_slides(page, address)
    return page


def press(page, *keys):
    """Press keys, and return the place that the address then gives."""
    for key in keys:
        page.keyboard.press(key)
    return page.evaluate("location.hash").lstrip("#")


def test_each_key_turns_the_slides_with_no_click_first(deck):
    for forward, back in [
        ("PageDown", "PageUp"),
        ("ArrowRight", "ArrowLeft"),
        ("ArrowDown", "ArrowUp"),
        ("Space", "Shift+Space"),
        ("Enter", "Backspace"),
    ]:
        assert (press(deck, forward), press(deck, back), press(deck, back)) == ("2", "1", "1")
    assert (press(deck, "End"), press(deck, "Home"), press(deck, "3", "Enter")) == ("4", "1", "3")
    expect(deck.locator(".number:visible")).to_have_text("3 / 4")
    press(deck, "?")
    expect(deck.get_by_text("blank the screen")).to_be_visible()
    press(deck, "Escape", "f")
    deck.wait_for_function("document.fullscreenElement")


def test_a_derivation_and_an_answer_wait_for_a_key(deck):
    rows = deck.locator("mjx-math > mjx-mtable > * > * > mjx-mtr:visible")
    for shown in (1, 2, 3):
        press(deck, "PageDown")
        expect(rows).to_have_count(shown)
    assert press(deck, "PageDown", "PageUp") == "2.2"
    press(deck, "End")
    assert "Because" not in deck.locator("body").aria_snapshot()
    expect(deck.get_by_text("That one").first).to_be_visible()
    expect(deck.get_by_text("Answer: B.")).to_be_hidden()
    press(deck, "PageDown")
    expect(deck.get_by_text("Answer: B.")).to_be_visible()


def test_b_blanks_and_a_double_click_changes_nothing(deck, tmp_path):
    press(deck, "b")
    deck.screenshot(path=tmp_path / "blank.png")
    assert Image.open(tmp_path / "blank.png").convert("L").getextrema() == (0, 0)
    assert press(deck, "PageDown") == "1"
    before = deck.locator("body").aria_snapshot()
    deck.get_by_role("heading", name="A short deck").dblclick()
    assert deck.locator("body").aria_snapshot() == before
    assert press(deck, "PageDown") == "2"


def test_code_unfolds_and_folds_again(deck):
    code, picture = deck.locator(".current .code"), deck.locator(".current img")
    press(deck, "3", "Enter")
    for toggle in (lambda: press(deck, "c"), deck.get_by_role("button", name="Code").click):
        toggle()
        expect(code).to_be_visible()
        expect(code).to_contain_text("ax.set_title")
        toggle()
        expect(code).to_be_hidden()
        expect(picture).to_be_visible()
    assert press(deck, "Space") == "4"


def test_sliders_take_the_arrows_but_not_a_remotes_keys_and_outlive_a_reload(deck):
    value, titles = deck.locator(".current .widget-readout"), deck.get_by_role("status")
    press(deck, "3", "Enter")
    deck.locator(".current .noUi-base").click(position={"x": 3, "y": 1})
    expect(value).to_have_text("0.2")
    assert press(deck, "ArrowRight") == "3"
    expect(titles).to_contain_text("Rise = 4.0")
    assert press(deck, "PageDown", "PageUp") == "3"
    deck.reload()
    wait_for_slides(deck)
    expect(value).to_have_text("0.4")
    assert press(deck, "s", "ArrowRight") == "3"
    expect(titles).to_contain_text("Rise = 6.0")
    assert press(deck, "Escape", "ArrowRight", "ArrowRight") == "4.1"
    deck.reload()
    expect(deck.get_by_text("Answer: B.")).to_be_visible()


def test_the_accessibility_tree_holds_this_slide_alone_with_names_and_values(deck):
    press(deck, "3", "Enter")
    expect(deck.get_by_role("slider", name="slope")).to_be_visible()
    tree = deck.context.new_cdp_session(deck).send("Accessibility.getFullAXTree")["nodes"]
    nodes = {(n["role"]["value"], n["name"]["value"]): n for n in tree if not n["ignored"]}
    assert {("region", "3 of 4: 1. Lines"), ("image", "A line through the origin.")} <= set(nodes)
    assert ("slider", "slope") in nodes
    assert any("Rise = " in name for _, name in nodes)
    assert not any("A vote" in name or "A derivation" in name for _, name in nodes)
    shown = deck.locator(".current .widget-readout").text_content()
    expect(deck.get_by_role("slider")).to_have_attribute("aria-valuetext", shown)


def test_formulas_have_their_own_fonts(deck):
    press(deck, "PageDown")
    deck.wait_for_function(
        "[...document.fonts].some(font => font.family == 'MJXTEX-I' && font.status == 'loaded')"
    )


def test_the_slides_need_the_token(page, address):
    page.goto(address.partition("?")[0])
    assert "/login" in page.url
    assert (
        "short deck" not in page.request.get(page.url.split("login")[0] + "slides/short.md").text()
    )


def test_any_notebook_is_shown_with_the_files_beside_it_and_left_unchanged(page, tmp_path):
    folder = tmp_path / "Zoë's talk"
    folder.mkdir()
    (folder / "data.txt").write_text("forty-two")
    Image.new("RGB", (30, 20)).save(folder / "logo.png")
    cells = [
        new_markdown_cell("## <Mine>\n![logo](logo.png)"),
        new_code_cell("1 / 0"),
        new_code_cell("while True: pass", id="answer-endless"),
        new_code_cell("print(open('data.txt').read(), '<b>')"),
        new_markdown_cell("## Table"),
        new_code_cell("import pandas as pd\npd.DataFrame({'mass': [1.5]})"),
        new_markdown_cell("## Wide\n$$" + "x + " * 60 + "1$$"),
        new_markdown_cell("## Wrong\n$\\nosuch$"),
        new_markdown_cell("## Widgets"),
        new_code_cell("import ipywidgets\nipywidgets.interact(lambda k: f'{k * k} cm', k=(2, 8));"),
    ]
    nbformat.write(new_notebook(cells=cells), folder / "talk.ipynb")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    with served("present", folder / "talk.ipynb") as address:
        open_slides(page, address)
        assert page.get_by_alt_text("logo").evaluate("img => img.naturalWidth") == 30
        expect(page.get_by_text("forty-two <b>")).to_be_visible()
        press(page, "PageDown")
        expect(page.get_by_role("cell", name="1.5")).to_be_visible()
        press(page, "End", "s", "ArrowRight")
        expect(page.get_by_text("36 cm")).to_be_visible()
        assert list(faults(page))[:3] == [
            "slide 1 at 1280 × 720: a cell raised an error",
            "slide 3 at 1280 × 720: it does not fit; its type shrinks to 60%",
            "slide 4 at 1280 × 720: a formula does not render",
        ]
        page.goto("about:blank")
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


@pytest.mark.parametrize("path", shipped(), ids=lambda path: path.stem)
def test_every_slide_fits_and_every_slider_works(page, path):
    with served("present", path.name[:2]) as address:
        open_slides(page, address)
        for number, slide in enumerate(page.locator(".slide").all(), 1):
            if slide.locator(".noUi-handle").count():
                page.evaluate(f"show({number - 1}, 999)")
                nudge(slide)
        found = list(faults(page))
        page.goto("about:blank")
    assert not found, "\n".join(found)
