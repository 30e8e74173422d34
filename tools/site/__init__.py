"""The static site, and the handouts that are printed from it."""

from tools import ROOT

HERE = ROOT / "tools" / "site"
SOURCE = ROOT / "build" / "site"  # What Sphinx reads.
CACHE = ROOT / "build" / "site-cache"  # What is slow to make, kept from one build to the next.
SITE = ROOT / "site"
