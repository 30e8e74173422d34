"""The compiled loops that make trees quick on large data. No lecture needs to import it."""
