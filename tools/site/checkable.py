"""Which exercises the browser can check: those that work with its few libraries and no others."""

import json
import os
import subprocess
import sys
import tempfile
from typing import Any

from tools import ROOT

_AT_HAND = {
    *sys.stdlib_module_names,
    "coursekit",
    "lazy_loader",
    "mpmath",
    "numpy",
    "sympy",
    "tools",
}


def checkable(requests: list[dict[str, Any]]) -> set[str]:
    """Return the exercises that work in a Python that is denied the other libraries."""
    with tempfile.TemporaryDirectory() as folder:  # The checker records progress there.
        names = subprocess.check_output(
            [sys.executable, "-m", __name__],
            input=json.dumps(requests).encode(),
            cwd=folder,
            env=os.environ | {"PYTHONPATH": str(ROOT)},
        )
    return set(json.loads(names.splitlines()[-1]))


class _Denial:
    def find_spec(self, name: str, *_: Any) -> None:
        if name.partition(".")[0] not in _AT_HAND and not name.startswith("_sysconfig"):
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)


def _works(request: dict[str, Any]) -> bool:
    from coursekit import exercise
    from tools.site.in_page.cell import run, variables

    _, lacking = variables(request["code"], request["earlier"])
    if lacking or "ModuleNotFoundError" in next(run(json.dumps(request))):
        return False
    try:
        task = exercise(request["name"])
        task.question.wrong_answers()
        return task.check(task.question.right_answer()).status == "correct"
    except ImportError:
        return False


if __name__ == "__main__":
    sys.meta_path.insert(0, _Denial())
    print(json.dumps([request["name"] for request in json.load(sys.stdin) if _works(request)]))
