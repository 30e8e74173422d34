"""Sphinx's settings."""

import re
from typing import Any

from tools.site import SOURCE

project = html_title = "coursekit"
extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx-mathjax-offline"]
exclude_patterns = ["_static", ".doctrees", ".output"]
default_role = "code"

html_theme = "furo"
html_static_path = [str(SOURCE / "_static")]
html_css_files = ["site.css"]
html_js_files = ["sliders.js"]
html_show_copyright = html_copy_source = False
html_show_search_summary = False  # Summaries are fetched, which a page on file:// may not do.

myst_enable_extensions = ["dollarmath"]
myst_dmath_double_inline = True
nb_execution_mode = "off"
nb_render_markdown_format = "myst"
nb_code_prompt_show, nb_code_prompt_hide = "Show the code", "Hide the code"

autodoc_default_options = {
    "members": True,
    "member-order": "bysource",
    # scikit-learn adds these to every estimator.
    "exclude-members": "set_fit_request, set_predict_request, set_score_request",
}
autodoc_inherit_docstrings = False
autodoc_typehints = "none"


def _as_plain_mathematics(*arguments: Any) -> None:
    """Keep reStructuredText from taking |x|, w* and lam_ in a docstring for markup."""
    lines, in_example = arguments[-1], False
    for k, line in enumerate(lines):
        in_example = line.startswith((">>>", "    ")) or (in_example and bool(line))
        if not in_example:
            lines[k] = re.sub(r"(`.*?`)|([|*_])", lambda m: m[1] or f"\\{m[2]}", line)


def setup(app: Any) -> None:
    """Connect to Sphinx."""
    app.connect("autodoc-process-docstring", _as_plain_mathematics)
