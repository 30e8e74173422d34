"""Chromium, and a real JupyterLab for it to drive."""

import os
import queue
import re
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from playwright.sync_api import Locator, Page, sync_playwright

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
_COMMAND = "window.jupyterapp.commands.execute"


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
def served(*arguments: str | Path) -> Iterator[str]:
    """Run a `coursekit` command that starts JupyterLab, and give the address that it prints."""
    with tempfile.TemporaryDirectory() as home:
        Path(home, "jupyter_lab_config.py").write_text("c.LabApp.expose_app_in_browser = True")
        env = {"JUPYTER_RUNTIME_DIR": home, **os.environ, "JUPYTER_CONFIG_DIR": home}
        command = [sys.executable, "-m", "coursekit", *arguments, "--no-browser"]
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
    kernel = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
    page.wait_for_function(
        f"{kernel}?.status == 'idle' && {kernel}.connectionStatus == 'connected'"
    )


def run_all(page: Page) -> None:
    """Run every cell of the open notebook."""
    page.evaluate(f"{_COMMAND}('notebook:run-all-cells').then(() => null)")
    wait_until_idle(page)


def close_notebook(page: Page) -> None:
    """End the open notebook's kernel, so that it takes no time from the next."""
    page.evaluate("window.jupyterapp.shell.currentWidget.sessionContext.shutdown()")


def live_figures(page: Page) -> Iterator[Locator]:
    """Scroll to each live figure of the open notebook, which JupyterLab draws only when in view."""
    notebook = "window.jupyterapp.shell.currentWidget.content"
    cells = page.evaluate(f"{notebook}.widgets.map(cell => cell.model.sharedModel.getSource())")
    for k in (
        k for k, source in enumerate(cells) if re.search(r"(?m)^@(ck.live|interact)", source)
    ):
        page.evaluate(f"{notebook}.scrollToItem({k}, 'end').catch(() => null)")
        cell = page.locator(f'.jp-Cell[data-windowed-list-index="{k}"]')
        cell.locator(".jupyter-widgets img").first.scroll_into_view_if_needed()
        page.wait_for_timeout(500)  # JupyterLab moves cells, and the focus, as the scroll settles.
        yield cell


def nudge(cell: Locator) -> float:
    """Move a figure's first slider one notch, and return the seconds until its picture shows."""
    handle = cell.locator(".noUi-handle").first
    at_end = float(handle.get_attribute("aria-valuenow") or 0) >= float(
        handle.get_attribute("aria-valuemax") or 0
    )
    cell.evaluate(_STOPWATCH)
    handle.focus()
    # No locator from here on: resolving one would occupy the page while it is being timed.
    cell.page.keyboard.press("ArrowLeft" if at_end else "ArrowRight")
    return cell.page.evaluate("window.stopwatch") / 1000


_STOPWATCH = """cell => {
  const source = () => cell.querySelector(".jupyter-widgets img")?.src, before = source();
  window.stopwatch = new Promise((resolve, reject) => {
    let pressed;
    addEventListener("keydown", key => pressed = key.timeStamp, {capture: true, once: true});
    const watcher = new MutationObserver(async () => {
      if (!source() || source() === before) return;
      watcher.disconnect();
      await cell.querySelector(".jupyter-widgets img").decode().catch(reject);
      resolve(performance.now() - pressed);
    });
    watcher.observe(cell, {subtree: true, childList: true, attributeFilter: ["src"]});
    setTimeout(() => reject(new Error("the picture did not change")), 20000);
  });
}"""
