"""What nbval misses: `python -m tools.checks 2 [CHECK ...]`. Each fault names its place."""

import difflib
import json
import re
import sys
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from tools import ROOT, claims, order, pictures
from tools.build import chosen
from tools.probing import WIDGET, answer, run, widget_id
from tools.sitting import Sitting, sit
from tools.source import read_source, source_of

MOST_BYTES = 2_000_000
DIFFERENCES = ROOT / "build" / "differences"
CHECKS = ["file", "run", "section", "order", "number"]
_COLOURS = re.compile(r"\x1b\[[\d;]*m")
_REBUILD = "Run `make notebooks`."


class Lecture:
    """A built notebook under inspection."""

    def __init__(self, path: Path, differences: Path = DIFFERENCES) -> None:
        self.path, self._differences = path, differences
        self.cells = nbformat.read(path, 4).cells
        self._stored = {cell.id: cell for cell in self.cells}

    def file_faults(self) -> Iterator[str]:
        """Check what needs no kernel: the source, the stored outputs, the links and the size."""
        yield from self._staleness()
        if self.path.stat().st_size > MOST_BYTES:
            yield f"{self.path.name} is larger than {MOST_BYTES / 1e6:g} MB."
        for cell in self.cells:
            if cell.cell_type == "markdown":
                yield from (self.fault(cell, problem) for problem in self._broken_links(cell))
            elif cell.execution_count is None:
                yield self.fault(cell, f"was saved without being run. {_REBUILD}")
            elif any(map(widget_id, cell.outputs)):
                yield self.fault(cell, f"stores a widget, which needs a kernel. {_REBUILD}")

    def run_faults(self) -> Iterator[str]:
        """Run from top to bottom, compare the outputs, and then move every control."""
        by_widget = answer(self._sitting.sweep)
        for cell in self._sitting.first:
            yield from (self.fault(cell, problem) for problem in self._problems(cell, "run"))
            for output in cell.get("outputs", []):
                for problem in by_widget.get(widget_id(output), []):
                    yield self.fault(cell, problem)

    def section_faults(self) -> Iterator[str]:
        """Run each section straight after the set-up cell, and compare its outputs."""
        sections = self._sections()
        set_up = next(section for section in sections if section).pop(0)
        # `%reset` would also collect garbage, which takes longer than many a section.
        fresh = [new_code_cell(code) for code in ("%reset_selective -f .", set_up.source)]
        # Last first, so that none can lean on what an earlier one left in an imported module.
        for cell in run([c for section in reversed(sections) if section for c in fresh + section]):
            if cell.id in self._stored:
                for problem in self._problems(cell, "section"):
                    yield self.fault(cell, f"run straight after the set-up cell, {problem}")

    def order_faults(self) -> Iterator[str]:
        """Run from top to bottom, and then each cell again, alone, and compare its outputs."""
        yield from (self.fault(cell, problem) for cell, problem in order.rebindings(self.cells))
        for cell in self._sitting.again:
            for problem in self._problems(cell, "again"):
                yield self.fault(cell, f"run again after Run All, {problem}")

    def number_faults(self) -> Iterator[str]:
        """Hold each number in the prose to what the lecture has computed by its section's end."""
        texts, printed = self._texts, [_printed(section) for section in self._sections()]
        for text, reply, own in zip(texts, self._sitting.claims, printed, strict=True):
            # The opening and the summary speak of the whole lecture.
            whole = text is texts[0] or text.startswith("## Summary")
            code = claims.code("\n".join(texts if whole else [texts[0], text]))
            untied = claims.untied(text, code, "\n".join(printed if whole else [printed[0], own]))
            problems = [*_false_claims(text, reply), *(f"nothing ties {n}" for n in untied)]
            heading = text.partition("\n")[0]
            yield from (f"{self.path.name}, {heading}: {problem}" for problem in problems)

    @cached_property
    def _texts(self) -> list[str]:
        return claims.sections(source_of(self.path).read_text("utf-8"))

    @cached_property
    def _sitting(self) -> Sitting:
        return sit(self._sections(), self._texts)

    def _sections(self) -> list[list[NotebookNode]]:
        sections: list[list[NotebookNode]] = [[]]
        for cell in self.cells:
            if cell.cell_type == "code":
                sections[-1].append(cell)
            elif cell.source.startswith("## "):
                sections.append([])
        return sections

    def fault(self, cell: NotebookNode, problem: str) -> str:
        """Return a problem with its place."""
        number = list(self._stored).index(cell.id) + 1
        opening = cell.source.partition("\n")[0][:50]
        return f"{self.path.name}, cell {number} ({opening}): {problem}"

    def _staleness(self) -> Iterator[str]:
        source = source_of(self.path)
        if not source.exists():
            yield f"{self.path.name} has no source. Restore src/{source.name} or delete it."
            return
        fresh = read_source(source)
        for stored, wanted in zip(self.cells, fresh.cells):
            if any(stored[key] != wanted[key] for key in ("id", "source", "metadata")):
                yield self.fault(stored, f"is stale against its source. {_REBUILD}")
                return
        if len(self.cells) != len(fresh.cells):
            yield self.fault(self.cells[-1], f"the end is stale against its source. {_REBUILD}")

    def _broken_links(self, cell: NotebookNode) -> Iterator[str]:
        prose = re.sub(r"```.*?```|`.*?`|\$\$.*?\$\$|\$.*?\$", "", cell.source, flags=re.DOTALL)
        for link in re.findall(r"\]\((?!\w+:)(\S+?)\)", prose):
            name, _, anchor = unquote(link).partition("#")
            target = self.path.parent / (name or self.path.name)
            if not target.exists() or (anchor and anchor not in anchors(target)):
                yield f"the link to {link} is broken."

    def _problems(self, cell: NotebookNode, occasion: str) -> Iterator[str]:
        actual, expected = cell.get("outputs", []), self._stored[cell.id].get("outputs", [])
        for output in actual:
            if output.output_type == "error":
                yield f"raised {output.ename}: {output.evalue}"
                return
            if output.get("name") == "stderr":
                yield f"wrote to stderr: {output.text}"
                return
        if changes := list(difflib.unified_diff(_text(expected), _text(actual), lineterm="", n=0)):
            yield "its text output changed:\n" + "\n".join(changes[2:])
        elif not pictures.reason_not_to_compare():
            for k, (old, new) in enumerate(zip(_pngs(expected), _pngs(actual))):
                share = pictures.changed_pixels(old, new).mean() if old != new else 0
                if share > pictures.SHARE_TOLERANCE:
                    stem = self._differences / f"{self.path.stem}-{cell.id}-{k}-{occasion}"
                    pictures.save_difference(old, new, stem)
                    yield f"its picture changed in {share:.2%} of the pixels. See {stem}-*.png"


def _false_claims(section: str, reply: NotebookNode) -> Iterator[str]:
    output = reply.outputs[-1]
    if output.output_type == "error":
        line = "".join(re.findall(r"<evidence>(:\d+)", _COLOURS.sub("", "".join(output.traceback))))
        yield f"its evidence{line} raised {output.ename}: {output.evalue}"
        return
    stdout = "".join(output.text for output in reply.outputs if output.get("name") == "stdout")
    for claim, value in zip(claims.claims(section), json.loads(stdout.splitlines()[-1])):
        if isinstance(value, str) or not claim.holds(value):
            yield f"{claim.shows} {claim.relation} {claim.expression} fails: that is {value}"


def _printed(cells: list[NotebookNode]) -> str:
    """Return the results that cells show, apart from source code and figures' descriptions."""
    outputs = [output for cell in cells for output in cell.outputs if not pictures.png_of(output)]
    texts = [output.get("text") or output.get("data", {}).get("text/plain") for output in outputs]
    return "\n".join(text for text in texts if text and not text.startswith("```"))


def _text(outputs: list[NotebookNode]) -> list[str]:
    """Return all that the outputs say, in every format, with a line to stand for each picture."""
    lines = []
    for output in outputs:
        lines += output.get("text", "").splitlines()
        for kind, value in sorted(output.get("data", {}).items()):
            if kind != WIDGET:
                lines += [kind] if kind == "image/png" else str(value).splitlines()
    return lines


def _pngs(outputs: list[NotebookNode]) -> list[str]:
    return list(filter(None, map(pictures.png_of, outputs)))


def anchors(path: Path) -> list[str]:
    """Return the ids that JupyterLab gives a notebook's headings."""
    cells = [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "markdown"]
    return [c.source.lstrip("# ").replace(" ", "-") for c in cells if c.source.startswith("#")]


if __name__ == "__main__":
    (lecture,) = map(Lecture, chosen(sys.argv[1:2]))
    faults = [f for check in sys.argv[2:] or CHECKS for f in getattr(lecture, f"{check}_faults")()]
    sys.exit("\n".join(faults) or None)
