"""While a frame of a live figure is drawn, pyplot knows of that figure and of no other."""

import threading
from collections import OrderedDict, UserDict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from matplotlib._pylab_helpers import Gcf
from matplotlib.backend_bases import FigureManagerBase
from matplotlib.figure import Figure

# JupyterLab may deliver slider events on several threads, and matplotlib's fonts are shared.
PAINTING = threading.RLock()


class _Frame(threading.local):
    """The figures of the frame that this thread is drawing, oldest first. None between frames."""

    figures: list[Figure] | None = None


_frame = _Frame()


def claim(fig: Figure) -> bool:
    """Make `fig` the picture of the frame being drawn. Return whether there is such a frame."""
    if _frame.figures is not None:
        _frame.figures.append(fig)
    return _frame.figures is not None


@contextmanager
def drawing_on(fig: Figure) -> Iterator[list[Figure]]:
    """Point pyplot at `fig` and silence `plt.show`. Give `fig` and the figures made meanwhile."""
    import matplotlib.pyplot as plt

    with PAINTING:
        outer = Gcf.figs, plt.show, _frame.figures
        figures = _frame.figures = [fig]
        registry: Any = _Registry(Gcf.figs)
        registry[1] = fig.canvas.manager or FigureManagerBase(fig.canvas, 1)

        def show(*args: Any, **kwargs: Any) -> None:
            if _frame.figures is None:
                outer[1](*args, **kwargs)

        Gcf.figs, plt.show = registry, show
        try:
            yield figures
        finally:
            Gcf.figs, plt.show, _frame.figures = outer


class _Registry(UserDict[int, FigureManagerBase]):
    """pyplot's open figures. A cell that runs on another thread meanwhile still has its own."""

    def __init__(self, others: Any) -> None:
        self._others, self._own = others, OrderedDict[int, FigureManagerBase]()

    @property
    def data(self) -> Any:  # type: ignore[override]
        return self._others if _frame.figures is None else self._own

    def __setitem__(self, number: int, manager: FigureManagerBase) -> None:
        self.data[number] = manager
        claim(manager.canvas.figure)

    def values(self) -> Any:
        return self.data.values()

    def move_to_end(self, number: int) -> None:
        self.data.move_to_end(number)
