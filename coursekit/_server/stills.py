"""Keeping a live figure's still, and not its widget, in a notebook that is saved or opened.

A widget dies with its kernel. JupyterLab then says "model not found", and never tries the still.
"""

import functools
import inspect
from collections.abc import Awaitable
from typing import Any

WIDGET = "application/vnd.jupyter.widget-view+json"
Model = dict[str, Any]  # A file, as a contents manager describes it.


def keep_stills(manager: Any) -> None:
    """Make a contents manager of any class drop our widgets, on top of whatever it does now."""
    get = manager.get

    async def when_read(pending: Awaitable[Model]) -> Model:
        return drop_views(await pending)

    # There is no hook for opening. `get` has checked the signature by now, so trust is kept.
    @functools.wraps(get)
    def get_with_stills(*args: Any, **kwargs: Any) -> Any:
        model = get(*args, **kwargs)
        return when_read(model) if inspect.isawaitable(model) else drop_views(model)

    def before_saving(model: Model, **_: Any) -> None:
        drop_views(model)

    manager.get = get_with_stills
    manager.register_pre_save_hook(before_saving)


def drop_views(model: Model) -> Model:
    """Remove the widget from each of our figures in `model`, if it holds a notebook."""
    notebook = model.get("content")
    if model.get("type") != "notebook" or not isinstance(notebook, dict):
        return model
    outputs = [output for cell in notebook.get("cells", []) for output in cell.get("outputs", [])]
    widgets = [output for output in outputs if WIDGET in output.get("data", {})]
    ours = [output for output in widgets if _has_our_still(output)]
    for output in ours:
        del output["data"][WIDGET]
    if ours and len(ours) == len(widgets):
        notebook.get("metadata", {}).pop("widgets", None)  # Saved state that nothing shows.
    return model


def _has_our_still(output: dict[str, Any]) -> bool:
    described = output.get("metadata", {}).get("image/png", {})
    return "image/png" in output["data"] and {"alt", "width"} <= set(described)
