"""Code that runs inside a lecture's kernel, to draw its live figures for `tools.preview`."""

from pathlib import Path

from coursekit.plots.picture import pixels
from tools.probe import _first_frames


def save_ends(folder: str) -> None:
    """Save the frames at both ends of every control, as WIDGET-CONTROL-POSITION.webp."""
    for figure in _first_frames:
        for k, (name, control) in enumerate(figure.controls.items()):
            for position in (0, len(control.values) - 1):
                figure.paint(**{name: position})
                file = Path(folder, f"{figure.model_id}-{k}-{position}.webp")
                pixels(figure.canvas.fig).convert("RGB").save(file, quality=40, method=2)
