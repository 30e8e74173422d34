"""The index for the search page: every paragraph, with the place where it stands.

Sphinx's own search knows only pages, and needs a server for its excerpts.
"""

from pathlib import Path
from typing import Any

from bs4 import BeautifulSoup

from tools.site.figures import write_script

_BLOCKS = "h1, h2, h3, p, tr, dt, .cell_input"
_UNSEARCHED = ".ck-help, .ck-note, .ck-download, .ck-answer, .ck-progress, .cell_output, summary"
_pages: dict[str, Any] = {}


def connect(app: Any) -> None:
    """Have Sphinx index each page as it writes it."""
    app.connect("html-page-context", _index)
    app.connect("build-finished", _write)


def _index(_app: Any, name: str, _template: str, context: dict[str, Any], _tree: Any) -> None:
    if "body" not in context or name == "index":
        return
    page: Any = BeautifulSoup(context["body"], "html.parser")
    skipped = {id(block) for part in page.select(_UNSEARCHED) for block in [part, *part.find_all()]}
    sections: list[Any] = []
    for k, block in enumerate(page.select(_BLOCKS)):
        text = " ".join(block.get_text().replace("¶", "").split())
        if id(block) in skipped or not text or block.find_parent("tr"):
            continue
        if block.name in ("h1", "h2", "h3"):
            sections.append({"id": block.parent["id"], "heading": text, "blocks": []})
        elif block.name == "dt" and block.has_attr("id"):
            heading = block["id"].removeprefix("coursekit.")
            sections.append({"id": block["id"], "heading": heading, "blocks": []})
        else:
            block["id"] = block.get("id", f"p{k}")
            sections[-1]["blocks"].append([block["id"], text, block.name == "div"])
    _pages[name] = sections
    context["body"] = str(page)


def _write(app: Any, _error: Any) -> None:
    write_script(Path(app.outdir, "_static", "search-index.js"), dict(sorted(_pages.items())))
