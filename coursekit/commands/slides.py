"""Choosing a lecture's slides: its headings, quoted statements and questions, and figures."""

from nbformat import NotebookNode


def make_slides(notebook: NotebookNode) -> None:
    """Mark each cell of a notebook that has been run as a slide, or as one to skip."""
    section = ""
    for cell in notebook.cells:
        cell.metadata.slideshow = {"slide_type": "slide" if _is_shown(cell) else "skip"}
        if cell.cell_type == "code":
            cell.metadata.jupyter = {"source_hidden": True}
        elif cell.source.startswith(("# ", "## ")):
            section = cell.source.lstrip("# ")
        elif cell.source.startswith(">"):
            cell.source = f"###### {section}\n\n{cell.source}"


def _is_shown(cell: NotebookNode) -> bool:
    if cell.cell_type == "markdown":
        return cell.source.startswith(("# ", "## ", ">"))
    has_figure = any("image/png" in output.get("data", {}) for output in cell.get("outputs", []))
    return has_figure or "slide" in cell.metadata.get("tags", [])
