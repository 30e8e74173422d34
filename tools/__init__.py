"""Building and checking the notebooks, and building the site."""

from pathlib import Path

ROOT = Path(__file__).parents[1]
