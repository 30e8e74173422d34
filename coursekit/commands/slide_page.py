"""Slides as one web page. Voilà's script adds the formulas and the widgets."""

from html import escape
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader
from mistune.plugins.table import table_in_quote
from nbconvert.filters import Highlight2HTML, strip_ansi
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from nbformat import NotebookNode

from coursekit._server.stills import WIDGET
from coursekit.commands.slides import Slide

DECK = Path(__file__).with_name("deck")


def slide_page(title: str, slides: list[Slide], show_code: bool, config: dict[str, Any]) -> str:
    """Return the page. A figure's code is always folded, and other code unless `show_code`."""
    environment = Environment(loader=FileSystemLoader(DECK), autoescape=True)
    environment.filters |= {
        "markdown": _markdown,
        "highlight": Highlight2HTML(pygments_lexer="ipython3"),
        "as_html": _as_html,
    }
    template = environment.get_template("page.html")
    return template.render(title=title, slides=slides, show_code=show_code, config=config)


def _markdown(text: str, cell: NotebookNode | None = None) -> str:
    r"""Return Markdown as HTML, as JupyterLab reads it.

    >>> "<table>" in _markdown("> | a | b |\n> |---|---|\n> | 1 | 2 |")
    True
    """
    attachments = cell.get("attachments", {}) if cell else {}
    renderer = IPythonRenderer(escape=False, attachments=attachments, exclude_anchor_links=True)
    markdown = MarkdownWithMath(renderer=renderer)
    markdown.use(table_in_quote)
    return str(markdown.render(text))


def _as_html(output: NotebookNode) -> str:
    """Return an output as HTML, or "" if only the browser can draw it."""
    data = output.get("data", {})
    if output.output_type == "error":
        return f'<pre class="error">{escape(output.ename)}: {escape(output.evalue)}</pre>'
    if WIDGET in data or "text/html" in data:
        return ""
    if "image/png" in data:
        about = output.metadata.get("image/png", {})
        alt = escape(about.get("alt", data.get("text/plain", "")))
        return f'<img alt="{alt}" src="data:image/png;base64,{escape(data["image/png"])}">'
    if "text/markdown" in data:
        return _markdown(data["text/markdown"])
    if "text/latex" in data:
        return f"<p>{escape(data['text/latex'])}</p>"
    if set(data) <= {"text/plain"}:
        return f"<pre>{escape(strip_ansi(output.get('text') or data.get('text/plain', '')))}</pre>"
    return ""
