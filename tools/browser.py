"""Chromium, and a real JupyterLab for it to drive."""

import itertools
import os
import queue
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from playwright.sync_api import Locator, Page, sync_playwright

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
_COMMAND = "window.jupyterapp.commands.execute"
_KERNEL = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"


@contextmanager
def chromium(width: int = 1280, height: int = 720) -> Iterator[Page]:
    """Open a page in the browser that $CHROMIUM names, or the Chromium on the PATH."""
    names = [os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        raise RuntimeError("Chromium is not on the PATH. Install it, or set CHROMIUM to its path.")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=_QUIET)
        page = browser.new_page(viewport={"width": width, "height": height})
        page.set_default_timeout(120_000)
        yield page
        browser.close()


@contextmanager
def served(*arguments: str | Path, module: str = "coursekit") -> Iterator[str]:
    """Run a command that starts JupyterLab, and give the address that it prints."""
    with tempfile.TemporaryDirectory() as home:
        Path(home, "jupyter_lab_config.py").write_text("c.LabApp.expose_app_in_browser = True")
        env = {"JUPYTER_RUNTIME_DIR": home, **os.environ, "JUPYTER_CONFIG_DIR": home}
        command = [sys.executable, "-m", module, *arguments, "--no-browser"]
        with subprocess.Popen(
            command, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8"
        ) as server:
            try:
                yield _address(server)
            finally:
                server.terminate()
                server.wait()


def _address(server: subprocess.Popen[str]) -> str:
    found: queue.Queue[str] = queue.Queue()
    log = []

    def read() -> None:  # To the end, so that the server never blocks on a full pipe.
        with suppress(ValueError):  # The pipe is closed when the server is stopped.
            for line in server.stdout or []:
                log.append(line)
                if match := re.search(r"http://127\.0\.0\.1:\d+/\S*token=\w+", line):
                    found.put(match[0])
        found.put("")

    threading.Thread(target=read, daemon=True).start()
    if address := found.get(timeout=120):
        return address
    raise RuntimeError("JupyterLab did not start:\n" + "".join(log))


def open_notebook(page: Page, address: str, name: str) -> None:
    """Open a notebook in the JupyterLab at `address`, alone, and wait for its kernel."""
    root, token = re.findall(r"(http://[^/]+).*token=(\w+)", address)[0]
    page.goto(f"{root}/lab/tree/{name}?token={token}&reset")
    wait_until_idle(page)


def wait_until_idle(page: Page) -> None:
    """Wait for the open notebook's kernel to have nothing to do."""
    page.wait_for_function(
        f"{_KERNEL}?.status == 'idle' && {_KERNEL}.connectionStatus == 'connected'"
    )


def command(page: Page, name: str) -> None:
    """Run one of JupyterLab's commands, such as "docmanager:save", to its end."""
    page.evaluate(f"{_COMMAND}('{name}').then(() => null)")


def run_all(page: Page) -> None:
    """Run every cell of the open notebook."""
    command(page, "notebook:run-all-cells")
    # The command ends at the first error, and the kernel is idle for a moment between cells.
    # One more request is answered only after all of theirs.
    page.evaluate(f"{_KERNEL}.requestExecute({{code: '', silent: true}}).done.then(() => null)")
    wait_until_idle(page)


def close_notebook(page: Page) -> None:
    """End the open notebook's kernel, so that it takes no time from the next."""
    page.evaluate("window.jupyterapp.shell.currentWidget.sessionContext.shutdown()")


def live_figures(page: Page) -> Iterator[Locator]:
    """Scroll to each live figure of the open notebook, which JupyterLab draws only when in view."""
    notebook = "window.jupyterapp.shell.currentWidget.content"
    cells = page.evaluate(f"{notebook}.widgets.map(cell => cell.model.sharedModel.getSource())")
    for k in (k for k, source in enumerate(cells) if re.search(r"(?m)^@ck.live", source)):
        page.evaluate(f"{notebook}.scrollToItem({k}, 'end').catch(() => null)")
        cell = page.locator(f'.jp-Cell[data-windowed-list-index="{k}"]')
        cell.locator(".jupyter-widgets img").first.scroll_into_view_if_needed()
        page.wait_for_timeout(500)  # JupyterLab moves cells, and the focus, as the scroll settles.
        yield cell


def has_slider(cell: Locator) -> bool:
    """Return whether a figure has a slider, and not switches alone."""
    return cell.locator(".noUi-handle").count() > 0


def nudge(cell: Locator) -> float:
    """Move a figure's first slider, or else its switch. Return the seconds until that shows."""
    control, key = cell.locator(".widget-toggle-button:not(.mod-active)").first, "Enter"
    if has_slider(cell):
        position, last = _position(cell)
        control = cell.locator(".noUi-handle").first
        key = "ArrowLeft" if position == last else "ArrowRight"
    cell.evaluate(_STOPWATCH)
    control.focus()
    # No locator from here on: resolving one would occupy the page while it is being timed.
    cell.page.keyboard.press(key)
    return cell.page.evaluate("window.stopwatch") / 1000


def drag(cell: Locator, seconds: float) -> float:
    """Drag a figure's first slider to and fro, a notch at a time. Return the pictures a second."""
    page, (start, last) = cell.page, _position(cell)
    cell.locator(".noUi-handle").first.hover()
    track = cell.locator(".noUi-base").first.evaluate("node => node.getBoundingClientRect()")

    def move_to(position: int) -> None:
        page.mouse.move(track["x"] + track["width"] * position / last, track["y"])

    there_and_back = itertools.cycle([*range(last), *range(last, 0, -1)])
    cell.evaluate(_COUNTER)
    page.mouse.down()
    deadline = time.perf_counter() + seconds
    for position in itertools.islice(there_and_back, start + 1, None):
        move_to(position)
        if time.perf_counter() > deadline:
            break
    page.wait_for_function("window.shown.length")
    rate = page.evaluate("1000 * window.shown.length / window.shown.at(-1)")
    move_to(start)
    page.mouse.up()
    return rate


def _position(cell: Locator) -> list[int]:
    """Return the index of a figure's first slider, and its last index."""
    ask = "({noUiSlider: slider}) => [slider.get(), slider.options.range.max]"
    return cell.locator(".noUi-target").first.evaluate(ask)


_COUNTER = """cell => {
  const shown = window.shown = [];
  let began;
  addEventListener("mousedown", press => began = press.timeStamp, {capture: true, once: true});
  cell.addEventListener("load", () => began && shown.push(performance.now() - began), true);
}"""

_STOPWATCH = """cell => {
  const source = () => cell.querySelector(".jupyter-widgets img")?.src, before = source();
  window.stopwatch = new Promise((resolve, reject) => {
    let pressed, changes = 0;
    addEventListener("keydown", key => pressed = key.timeStamp, {capture: true, once: true});
    const watcher = new MutationObserver(async records => {
      if (!pressed || !source() || source() === before) return;
      const image = cell.querySelector(".jupyter-widgets img");
      changes += records.filter(record => record.type == "attributes").length;
      try { await image.decode(); } catch { return; }  // A later picture has taken its place.
      // A sharp picture that comes first belongs to the press before.
      if (changes == 1 && image.naturalWidth > 1.5 * parseFloat(image.style.width)) return;
      watcher.disconnect();
      resolve(performance.now() - pressed);
    });
    watcher.observe(cell, {subtree: true, childList: true, attributeFilter: ["src"]});
    setTimeout(() => reject(new Error("the picture did not change")), 20000);
  });
}"""
