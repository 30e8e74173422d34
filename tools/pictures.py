"""Comparing two pictures from notebook outputs."""

import base64
import io
import re
from importlib.metadata import version
from pathlib import Path

import numpy as np
from nbformat import NotebookNode
from numpy.typing import NDArray
from PIL import Image

from tools import ROOT

SHADE_TOLERANCE = 32  # of 255: anti-aliasing and the choice of a palette stay below it
SHARE_TOLERANCE = 0.0002  # of the pixels: one moved marker is above it


def png_of(output: NotebookNode) -> str:
    """Return the picture that an output shows, in base 64, or an empty string."""
    return output.get("data", {}).get("image/png", "")


def decode(png: str) -> Image.Image:
    """Return the picture in an output's `image/png`."""
    return Image.open(io.BytesIO(base64.b64decode(png))).convert("RGB")


def changed_pixels(expected: str, actual: str) -> NDArray[np.bool_]:
    """Return where two pictures visibly differ, which is everywhere if their sizes do."""
    a, b = (np.asarray(decode(png), dtype=np.int16) for png in (expected, actual))
    if a.shape != b.shape:
        return np.ones(b.shape[:2], dtype=bool)
    return np.abs(a - b).max(axis=2) > SHADE_TOLERANCE


def save_difference(expected: str, actual: str, stem: Path) -> None:
    """Write STEM-expected.png, STEM-actual.png, and STEM-difference.png with the changes in red."""
    stem.parent.mkdir(parents=True, exist_ok=True)
    marked = np.asarray(decode(actual)) // 4 + 191
    marked[changed_pixels(expected, actual)] = (255, 0, 0)
    pictures = {
        "expected": decode(expected),
        "actual": decode(actual),
        "difference": Image.fromarray(marked),
    }
    for name, picture in pictures.items():
        picture.save(f"{stem}-{name}.png")


def reason_not_to_compare() -> str:
    """Return why pictures cannot be compared here, or an empty string if they can."""
    pins = (ROOT / "constraints.txt").read_text("utf-8")
    pinned, installed = re.findall(r"^matplotlib==(\S+)", pins, re.MULTILINE), version("matplotlib")
    if installed in pinned:
        return ""
    return f"pictures were not compared: matplotlib is {installed}, but {pinned[0]} drew them"
