"""Building and checking the notebooks, and building the site."""
