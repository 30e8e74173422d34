"""Turning a figure into the picture that a notebook shows and stores."""

import base64
import io
from typing import Any

from IPython.display import display
from matplotlib.figure import Figure
from PIL import Image

from coursekit.plots.style import PIXELS_PER_INCH, add_legend


def pixels(fig: Figure) -> Image.Image:
    """Return what is on the figure's canvas now. The image shares the canvas's memory."""
    canvas: Any = fig.canvas
    buffer = canvas.buffer_rgba()
    return Image.frombuffer("RGBX", buffer.shape[1::-1], buffer, "raw", "RGBX", 0, 1)


def width(fig: Figure) -> int:
    """Return the width of the figure on the page, in CSS pixels."""
    return round(fig.get_figwidth() * PIXELS_PER_INCH)


def still(fig: Figure, alt: str) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the canvas as a notebook output: its data and its metadata."""
    file = io.BytesIO()
    # A palette makes the file a third of the size, and a plot has few colours to lose.
    pixels(fig).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE).save(file, "PNG")
    data = {"image/png": base64.b64encode(file.getvalue()).decode(), "text/plain": alt}
    return data, {"image/png": {"width": width(fig), "alt": alt}}


def show(fig: Figure, alt: str = "A figure") -> None:
    """Display a figure, with `alt` to describe it to someone who cannot see it."""
    add_legend(fig)
    fig.canvas.draw()
    data, metadata = still(fig, alt)
    display(data, metadata=metadata, raw=True)
