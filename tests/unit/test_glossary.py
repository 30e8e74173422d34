import re
from urllib.parse import unquote

from tools.checks import anchors
from tools.source import NOTEBOOKS

ENTRIES = re.findall(r"(?m)^\*\*(.+?)\.\*\* (.*)", (NOTEBOOKS / "glossary.md").read_text("utf-8"))


def test_each_term_leads_to_a_section():
    headings = {path.name: anchors(path) for path in NOTEBOOKS.glob("*.ipynb")}
    assert len(ENTRIES) > 100
    for term, text in ENTRIES:
        links = re.findall(r"\]\((\S+?)#(\S+?)\)", text)
        assert links, term
        for name, anchor in links:
            assert unquote(anchor) in headings[name], term
