"""Code that runs inside a lecture's kernel, to complain of panels whose data are out of view."""

import sys
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.lines import Line2D


def watch() -> None:
    """Write to stderr whenever most of a set of observations is drawn outside its panel."""
    draw = Line2D.draw

    def checked(line: Line2D, renderer: RendererAgg) -> None:
        panel: Any = line.axes
        points = np.asarray(line.get_xydata())
        is_data = panel and line.get_linestyle() == "None" and len(points) >= 20
        if is_data and line.get_visible():
            places = line.get_transform().transform(points)
            if panel.bbox.padded(2).count_contains(places) < len(points) / 2:
                print(f"most points are outside the panel of {panel.get_xlabel()}", file=sys.stderr)
        draw(line, renderer)

    Line2D.draw = checked  # type: ignore[method-assign, assignment]
