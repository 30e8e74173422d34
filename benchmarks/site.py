"""What a reader of the site waits for, in Chromium over loopback, from the press of Check."""

import statistics
import subprocess
import sys
from collections.abc import Iterator

from playwright.sync_api import Page

from benchmarks.timing import Row
from tools.browser import chromium
from tools.site import SITE
from tools.site.serve import serving

# Setting the value sends no input event, so nothing loads before the button is pressed.
_CHECK = """([name, answer]) => new Promise(done => {
  const box = document.getElementById(`answer-${name}`), editor = box.querySelector("textarea");
  editor.value = editor.defaultValue.replace("...", answer);
  const verdict = box.querySelector(".ck-verdict"), began = performance.now();
  const report = () => done([verdict.dataset.status, performance.now() - began]);
  new MutationObserver(() => verdict.dataset.status && report())
    .observe(verdict, {attributes: true});
  box.querySelector(".ck-check").click();
})"""
# An exercise, with a right and a wrong answer for its first gap.
_ANSWERS = {
    "function": ("warm_up", "np.mean(r**2)", "np.mean(r + r)", 5),
    "number": ("matrix_check", "[5, 7]", "[5, 8]", 5),
    "formula": ("calculus_check", "18 * w - 6", "17 * w - 6", 10),
}
_EVERY = """async () => {
  const times = {};
  for (const box of ck.all(".ck-answer")) {
    const {name} = box.dataset, began = performance.now();
    const code = `task = ck.exercise("${name}"); task.check(task.question.right_answer())`;
    await ck.checker.run(ck.request(box, code));
    times[name] = (performance.now() - began) / 1000;
  }
  return times;
}"""


def check(page: Page, name: str, answer: str) -> float:
    """Return the seconds until the verdict, once any search for the last slip has ended."""
    page.wait_for_function("!ck.checker.jobs.length")
    status, milliseconds = page.evaluate(_CHECK, [name, answer])
    if status not in ("correct", "wrong", "not attempted"):
        raise RuntimeError(f"The check of {name} gave no verdict, but {status!r}.")
    return milliseconds / 1000


def first_checks(address: str) -> Iterator[Row]:
    """Time each kind of answer in a new browser, and then again."""
    for kind, (name, right, wrong, budget) in _ANSWERS.items():
        with chromium() as page:
            page.goto(f"{address}00_start_here.html")
            page.wait_for_selector("html.ck-fitted", state="attached")
            yield Row(f"first {kind}, cold", check(page, name, right), note=f"budget {budget} s")
            later = max(check(page, name, answer) for answer in (wrong, right, wrong))
            yield Row(f"later {kind}, slowest of 3", later, note="budget 0.5 s")


def later_checks(address: str) -> Iterator[Row]:
    """Time a right answer to every exercise, with numpy and sympy loaded."""
    times: dict[str, float] = {}
    with chromium() as page:
        for file in sorted(SITE.glob("0[1-9]_*.html")):
            page.goto(f"{address}{file.name}")
            page.wait_for_selector("html.ck-fitted", state="attached")
            page.evaluate("ck.checker.run({name: '', code: 'import sympy', earlier: []})")
            times |= page.evaluate(_EVERY)
    slowest, over = max(times, key=times.__getitem__), sum(t > 0.5 for t in times.values())
    yield Row(f"each of {len(times)} exercises, median", statistics.median(times.values()))
    yield Row("each exercise, slowest", times[slowest], note=f"`{slowest}`; {over} over 0.5 s")


def rows() -> Iterator[Row]:
    """Build the site, and yield the rows. None has a peer."""
    subprocess.run([sys.executable, "-m", "tools.site"], check=True, stdout=subprocess.DEVNULL)
    with serving(SITE) as address:
        yield from first_checks(address)
        yield from later_checks(address)
