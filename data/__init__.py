"""The data sets, installed as `coursekit.data`."""
