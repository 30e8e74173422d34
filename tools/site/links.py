"""Links to a lecture's sections, which JupyterLab and Sphinx name differently."""

import re
from urllib.parse import unquote

_LINK = re.compile(
    r"\]\((?:\.\./notebooks/)?((\d\d)_\w+\.ipynb)?(?:#((?:[^()\s]|\([^()\s]*\))+))?\)"
)


def label(lecture: str, heading: str) -> str:
    """Name a section after its lecture and the letters and digits of its heading."""
    return "-".join(["lecture", lecture[:2], *re.findall(r"[^\W_]+", heading.lower())])


def for_sphinx(text: str, lecture: str = "") -> str:
    """Rewrite the links in a page, or in a cell of `lecture`. Sphinx reports any that lead nowhere.

    >>> for_sphinx("[a](../notebooks/02_x.ipynb#3.-The-rate-(again)) [b](../notebooks/01_x.ipynb)")
    '[a](#lecture-02-3-the-rate-again) [b](01_x.ipynb)'
    """

    def rewritten(link: re.Match[str]) -> str:
        file, number, heading = link.groups()
        if heading and (number or lecture):
            return f"](#{label(number or lecture, unquote(heading))})"
        return f"]({file})" if file else link[0]

    return _LINK.sub(rewritten, text)
