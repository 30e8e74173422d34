"""The Python that runs in the reader's browser. It is copied there, so its imports are relative."""
