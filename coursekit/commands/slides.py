"""Choosing a lecture's slides: its headings, quoted statements and questions, and figures."""

from nbformat import NotebookNode
from nbformat.v4 import new_output


def make_slides(notebook: NotebookNode) -> None:
    """Mark each cell of a notebook that has been run as a slide, or as one to skip."""
    heading = ""
    for cell in notebook.cells:
        cell.metadata.slideshow = {"slide_type": "slide" if _is_shown(cell) else "skip"}
        if cell.cell_type == "code":
            cell.metadata.jupyter = {"source_hidden": True}
            # Bare numbers need a heading to say what they are about. A figure has its own title.
            if _is_shown(cell) and {output.output_type for output in cell.outputs} == {"stream"}:
                cell.outputs.insert(0, new_output("display_data", {"text/markdown": heading}))
        elif cell.source.startswith(("# ", "## ")):
            heading = "###### " + cell.source.lstrip("# ")
        elif cell.source.startswith(">"):
            cell.source = f"{heading}\n\n{cell.source}"


def _is_shown(cell: NotebookNode) -> bool:
    if cell.cell_type == "markdown":
        return cell.source.startswith(("# ", "## ", ">"))
    has_figure = any("image/png" in output.get("data", {}) for output in cell.get("outputs", []))
    return has_figure or "slide" in cell.metadata.get("tags", [])
