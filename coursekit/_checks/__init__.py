"""The one door for input, and its messages. No lecture needs to import it."""
