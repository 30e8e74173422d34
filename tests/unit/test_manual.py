"""The links of the README and of the pages that it leads to."""

import re

import pytest

from tools import ROOT

PAGES = [ROOT / "README.md", ROOT / "data" / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def prose(page):
    return re.sub(r"(?s)```.*?```", "", page.read_text("utf-8"))


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_every_link_leads_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!\w+:)([^\s#)]*)#?([^\s)]*)\)", prose(page)):
        target = page.parent / (name or page.name)
        assert target.exists(), name
        if anchor and target.suffix == ".md":
            assert anchor in anchors(target)
