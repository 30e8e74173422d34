"""Sliders and the redraw loop. Nothing here knows any mathematics."""
