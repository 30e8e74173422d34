"""Sphinx's settings."""

import re
from typing import Any

from tools.site import HERE, SOURCE, search

project = html_title = "coursekit"
extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.githubpages", "sphinx-mathjax-offline"]
exclude_patterns = ["_static", ".doctrees", ".output"]
default_role = "code"

html_theme = "furo"
html_static_path = [str(SOURCE / "_static")]
html_css_files = ["site.css"]
html_js_files = ["site.js", "widths.js", "figures.js", "saved.js", "checker.js", "answers.js"]
templates_path = [str(HERE / "templates")]
# The default colours of code are too pale against their background.
pygments_style, pygments_dark_style = "a11y-high-contrast-light", "a11y-high-contrast-dark"
html_use_index = html_domain_indices = False
html_show_copyright = html_copy_source = False
mathjax3_config = {
    "tex": {"inlineMath": [[r"\(", r"\)"], ["$", "$"]]},  # A verdict has dollars.
    "options": {"menuOptions": {"settings": {"inTabOrder": False}}},
}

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
add_module_names = False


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
    search.connect(app)
