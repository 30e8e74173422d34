"""Filling the caches that would make a class wait: `python -m coursekit.commands.warm`."""

if __name__ == "__main__":
    import matplotlib.font_manager  # noqa: F401  Importing it lists the computer's fonts, once.

    from coursekit.trees.warm import compile_kernels

    compile_kernels()
