"""The static site, and the handouts that are printed from it."""
