"""Turning a figure into the picture that a notebook shows and stores."""

import base64
import io
from typing import Any

from IPython.display import display
from matplotlib._pylab_helpers import Gcf
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image

from coursekit.plots.frame import PAINTING, claim
from coursekit.plots.style import DENSITY, PIXELS_PER_INCH, add_legend


def adopt(fig: Figure) -> None:
    """Give any figure our canvas and resolution. pyplot forgets it, and so shows no second copy."""
    Gcf.destroy_fig(fig)
    fig.stale_callback = None
    if type(fig.canvas) is not FigureCanvasAgg:
        FigureCanvasAgg(fig)
    fig.set_dpi(DENSITY * PIXELS_PER_INCH)


def arrange(fig: Figure) -> None:
    """Add the legend, and make room for any label that would fall off the figure."""
    add_legend(fig)
    if fig.get_layout_engine() is None and fig.axes:
        # Matplotlib's default margins are fixed. A notebook hides that by cropping each picture.
        needed, page = fig.get_tightbbox(), fig.bbox_inches
        if min(needed.x0, needed.y0, page.x1 - needed.x1, page.y1 - needed.y1) < 0:
            fig.set_layout_engine("tight")


def pixels(fig: Figure) -> Image.Image:
    """Return what is on the figure's canvas now. The image shares the canvas's memory."""
    canvas: Any = fig.canvas
    buffer = canvas.buffer_rgba()
    return Image.frombuffer("RGBX", buffer.shape[1::-1], buffer, "raw", "RGBX", 0, 1)


def width(fig: Figure) -> int:
    """Return the width of the figure on the page, in CSS pixels."""
    return round(fig.get_figwidth() * PIXELS_PER_INCH)


def titles(fig: Any) -> list[Text]:
    """Return the titles that a figure shows: its own, then those of its panels."""
    every = [fig._suptitle, *(title for ax in fig.axes for title in panel_titles(ax))]
    return [title for title in every if title and title.get_text()]


def panel_titles(ax: Any) -> list[Text]:
    """Return a panel's three titles, from the left, even if they are empty."""
    return [ax._left_title, ax.title, ax._right_title]


def still(fig: Figure, alt: str) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the canvas as a notebook output: its data and its metadata."""
    file = io.BytesIO()
    # A palette makes the file a third of the size, and a plot has few colours to lose.
    pixels(fig).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE).save(file, "PNG")
    data = {"image/png": base64.b64encode(file.getvalue()).decode(), "text/plain": alt}
    words = {"titles": [title.get_text() for title in titles(fig)]}
    return data, {"image/png": {"width": width(fig), "alt": alt}, "coursekit": words}


def show(fig: Figure, alt: str = "A figure") -> None:
    """Display a figure, with `alt` to describe it to someone who cannot see it."""
    if claim(fig):  # The live figure will show it.
        return
    with PAINTING:
        adopt(fig)
        arrange(fig)
        fig.canvas.draw()
        data, metadata = still(fig, alt)
    display(data, metadata=metadata, raw=True)
