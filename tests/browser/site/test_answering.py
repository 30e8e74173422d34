import json
import os
import re
import subprocess
import sys

import nbformat
import pytest
from playwright.sync_api import expect

import coursekit as ck
from coursekit.commands.kernel import client
from coursekit.commands.lectures import ANSWER, fingerprint
from tools import ROOT
from tools.site import SITE

START = "00_start_here"
CHECK = '\n\n\nck.exercise("warm_up").check(mean_square)'
RIGHT = f"def mean_square(r):\n    return np.mean(r**2)  # <b>$5 & λ</b>{CHECK}"
RUN = """([name, code]) => new Promise(done => {
  let last;
  const request = ck.request(document.getElementById(`answer-${name}`), code ?? undefined);
  ck.checker.run(request, message => last = message).then(() => done(last.reply ?? last));
})"""


def answer(page, name, code=None):
    """Type an answer, press Check, and return where the verdict stands."""
    box = page.locator(f"#{ANSWER}{name}")
    if code is not None:
        box.locator("textarea").fill(code)
    box.get_by_role("button", name="Check").click()
    box.locator("[data-status]").wait_for()
    return box.locator(".ck-verdict")


def exercises(lecture):
    cells = nbformat.read(ROOT / "notebooks" / f"{lecture}.ipynb", 4).cells
    return [cell.id.removeprefix(ANSWER) for cell in cells if cell.id.startswith(ANSWER)]


def test_four_exercises_in_five_work_in_the_page_and_the_others_offer_the_notebook(built):
    pages = "".join((SITE / f"{lecture}.html").read_text("utf-8") for lecture in built)
    total = sum(len(exercises(lecture)) for lecture in built)
    assert pages.count('class="ck-answer"') >= 0.8 * total
    assert pages.count('class="ck-answer"') + pages.count("ck-notebook-only") == total


def test_every_reference_and_mistake_gets_the_notebooks_verdict(page, address, lecture):
    page.goto(f"{address}{lecture}.html")
    differences = []
    for name in page.evaluate("ck.all('.ck-answer').map(box => box.dataset.name)"):
        task = ck.exercise(name)
        stub = page.evaluate(RUN, [name, None])
        if (stub.get("verdict") or {}).get("status") != "not attempted":
            differences.append((name, "stub", stub))
        answers = {"right_answer()": task.question.right_answer()}
        for k, (_, mistake) in enumerate(task.question.wrong_answers()):
            answers[f"wrong_answers()[{k}][1]"] = mistake
        for source, given in answers.items():
            native = task.check(given)
            code = f"task = ck.exercise({name!r})\ntask.check(task.question.{source})"
            reply = page.evaluate(RUN, [name, code])
            expected = {key: getattr(native, key) for key in ("status", "diagnosed", "summary")}
            if reply.get("verdict") != expected:
                differences.append((name, source, expected, reply))
    assert differences == []


def test_a_sitting(page, address):
    fetched = []
    page.context.on("request", lambda request: fetched.append(request.url))
    page.goto(f"{address}{START}.html")
    page.wait_for_selector("html.ck-fitted", state="attached")
    assert not [url for url in fetched if "runtime" in url]

    slip = RIGHT.replace("r**2", "r + r")
    expect(answer(page, "warm_up", slip)).to_contain_text("Line 2", timeout=60_000)
    expect(answer(page, "warm_up", "def f(:")).to_contain_text("SyntaxError")
    expect(answer(page, "warm_up", "import scipy")).to_contain_text("download the notebook")
    expect(answer(page, "warm_up", "x = 1")).to_contain_text("showed nothing")
    shown = answer(page, "warm_up", "print('<i>$a$</i>')\n1 / 0")
    expect(shown).to_contain_text("<i>$a$</i>")
    expect(shown).to_contain_text("line 2: 1 / 0")
    expect(answer(page, "warm_up", RIGHT)).to_contain_text("Correct")
    assert [url for url in fetched if "numpy" in url]
    assert not [url for url in fetched if "sympy" in url]

    stub = page.locator("#answer-calculus_check textarea").input_value()
    expect(answer(page, "calculus_check", stub.replace("...", "w^2", 1))).to_contain_text("**")
    part = stub.replace("...", "18 * w - 6", 1)
    expect(answer(page, "calculus_check", part)).to_contain_text("1 of 3 parts")
    assert all(url.startswith(address) for url in fetched if "favicon" not in url)

    answer(page, "warm_up", slip)  # An experiment takes nothing away.
    page.reload()
    expect(page.locator("#answer-warm_up textarea")).to_have_value(slip)
    expect(page.locator(".ck-progress tr", has_text="Warm up")).to_contain_text("✓ solved")
    expect(page.locator(".ck-progress tr", has_text="Calculus")).to_contain_text("1 of 3 parts")
    page.goto(address)
    expect(page.locator(".ck-progress tr", has_text="Start here")).to_contain_text("1 of 4 solved")


def test_a_comprehension_in_an_earlier_cell_hides_no_variable(page, address):
    page.goto(f"{address}{START}.html")
    request = {"name": "", "code": "k + 1", "earlier": ["k = 41", "a = [k for k in range(3)]"]}
    assert "42" in page.evaluate(
        """async request => {
          let last;
          await ck.checker.run(request, message => last = message);
          return last.reply.html;
        }""",
        request,
    )


def test_an_endless_loop_is_stopped_and_the_page_lives_on(page, address):
    page.goto(f"{address}{START}.html")
    inside = f"def mean_square(r):\n    while True:\n        pass{CHECK}"
    expect(answer(page, "warm_up", inside)).to_contain_text("loop")
    expect(page.locator("#answer-warm_up [data-status=wrong]")).to_be_visible()
    page.evaluate("ck.checker.seconds = 1")
    flood = "while True:\n    print('again')"
    expect(answer(page, "warm_up", flood)).to_contain_text("ran for too long")
    page.evaluate("ck.checker.seconds = 600")
    box = page.locator("#answer-warm_up")
    box.get_by_role("button", name="Check").click()
    expect(box.locator(".ck-verdict")).to_have_text("Checking…", timeout=60_000)
    page.get_by_role("slider", name="point").press("End")
    expect(page.locator("figure .ck-piece").first).to_contain_text("The slope is 9.00")
    page.locator("#answer-numpy_check").get_by_role("button", name="Check").click()
    box.get_by_role("button", name="Stop").click()
    expect(box.locator(".ck-verdict")).to_have_text("Stopped.")
    waiting = page.locator("#answer-numpy_check .ck-verdict")
    expect(waiting).to_contain_text("Not attempted", timeout=60_000)
    expect(answer(page, "warm_up", RIGHT)).to_contain_text("Correct")


def test_a_checker_that_is_missing_or_fails_to_load_says_so_and_is_tried_again(page, address):
    page.goto(f"{address}{START}.html")
    page.context.route("**/course.zip", lambda route: route.fulfill(status=404))
    expect(answer(page, "warm_up")).to_contain_text("built without its checker")
    page.context.route("**/course.zip", lambda route: route.abort())
    expect(answer(page, "warm_up")).to_contain_text("did not load")
    page.context.unroute("**/course.zip")
    expect(answer(page, "warm_up", RIGHT)).to_contain_text("Correct")


def test_typing_indents_and_two_tabs_keep_each_others_answers(browser, address):
    with browser.new_context() as context:
        first, second = context.new_page(), context.new_page()
        context.route("**/runtime/*", lambda route: route.abort())
        for tab in first, second:
            tab.goto(f"{address}{START}.html")
        first.locator("#answer-warm_up textarea").fill("def f(r):")
        first.keyboard.type("\nreturn 1")
        second.locator("#answer-numpy_check textarea").fill("2")
        expect(second.locator("#answer-warm_up textarea")).to_have_value("def f(r):\n    return 1")
        first.reload()
        expect(first.locator("#answer-numpy_check textarea")).to_have_value("2")
        first.on("dialog", lambda dialog: dialog.accept())
        first.locator("#answer-numpy_check").get_by_role("button", name="Start again").click()
        expect(second.locator("#answer-numpy_check textarea")).to_have_value(
            re.compile("worst_miss")
        )


def test_a_phones_typography_becomes_python(page):
    page.goto((SITE / f"{START}.html").as_uri())
    editor = page.locator("#answer-warm_up textarea")
    editor.fill("")
    page.keyboard.type("a = “b”, −2 × w²")
    page.reload()
    expect(editor).to_have_value('a = "b", -2 * w**2')


def test_a_changed_exercise_damaged_storage_and_full_storage_lose_nothing_in_silence(page):
    page.goto((SITE / f"{START}.html").as_uri())
    page.evaluate("""() => {
      ck.saved.write("answer", "warm_up", {code: "mine", stub: "an older stub"});
      localStorage[ck.saved.key("answer", "numpy_check")] = "{";
      localStorage[ck.saved.key("progress", "numpy_check")] = "7";
    }""")
    page.reload()
    expect(page.locator("#answer-warm_up textarea")).to_have_value("mine")
    expect(page.locator("#answer-warm_up")).to_contain_text("has changed since")
    expect(page.locator("#answer-numpy_check textarea")).to_have_value(re.compile("worst_miss"))
    page.evaluate("void (Storage.prototype.setItem = () => { throw new Error('full') })")
    page.locator("#answer-numpy_check textarea").fill("1")
    expect(page.locator("#answer-numpy_check")).to_contain_text("not keeping your answers")


@pytest.mark.parametrize("from_disk", [True, False])
def test_the_download_holds_the_answers_and_is_otherwise_the_lecture(page, address, from_disk):
    page.goto((SITE / f"{START}.html").as_uri() if from_disk else f"{address}{START}.html")
    page.locator("#answer-warm_up textarea").fill(RIGHT)
    if from_disk:
        expect(answer(page, "warm_up")).to_contain_text("make serve")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download this notebook").click()
    assert download.value.suggested_filename == f"{START}.ipynb"
    expected = json.loads((ROOT / "notebooks" / f"{START}.ipynb").read_bytes())
    (cell,) = (cell for cell in expected["cells"] if cell["id"] == "answer-warm_up")
    cell.update(source=RIGHT, outputs=[], execution_count=None)
    assert json.loads(download.value.path().read_bytes()) == expected


def test_the_download_updates_and_runs_like_any_other_copy(page, tmp_path):
    page.goto((SITE / f"{START}.html").as_uri())
    page.locator("#answer-warm_up textarea").fill(RIGHT)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download this notebook").click()
    copy = nbformat.read(download.value.path(), 4)
    nbformat.validate(copy)
    # As if a later edition had corrected the title.
    title, copy.cells[0].source = copy.cells[0].source, "# Strat here"
    copy.metadata.coursekit.cells[0] = fingerprint(copy)[0]
    file = tmp_path / f"{START}.ipynb"
    nbformat.write(copy, file)
    subprocess.run([sys.executable, "-m", "coursekit", "update", "0", tmp_path], check=True)
    updated = nbformat.read(file, 4)
    assert updated.cells[0].source == title and len(updated.cells) == len(copy.cells)
    client(updated).execute(cwd=tmp_path)
    (cell,) = (cell for cell in updated.cells if cell.id == "answer-warm_up")
    assert cell.source == RIGHT and "Correct" in cell.outputs[0].data["text/plain"]


def test_without_npm_the_rest_is_built_and_the_build_says_what_it_left_out(tmp_path):
    script = (
        "import pathlib, sys, tools.site as s; folder = pathlib.Path(sys.argv[1]);"
        "s.SITE, s.SOURCE = folder / 'site', folder / 'source';"
        "from tools.site.__main__ import main; sys.exit(main(['0']))"
    )
    command = [sys.executable, "-c", script, tmp_path]
    said = subprocess.check_output(command, cwd=ROOT, env=os.environ | {"PATH": ""}, text=True)
    assert "Left out: checking answers" in said
    assert (tmp_path / "site" / f"{START}.html").exists()
    assert not (tmp_path / "site" / "runtime").exists()
