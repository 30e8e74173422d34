"""The static site, and the handouts that are printed from it."""

from tools import ROOT

SOURCE = ROOT / "build" / "site"  # What Sphinx reads.
SITE = ROOT / "site"
