"""The built lectures, installed as `coursekit.notebooks`."""
