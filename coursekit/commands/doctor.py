"""`coursekit doctor`: is this computer ready for class?"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

import nbformat
from packaging.requirements import Requirement

from coursekit.commands import WARM, Refusal
from coursekit.commands.lectures import numbered, shipped

REINSTALL = "Install the course again, as its README says."
EXTENSIONS = {
    "@jupyter-widgets/jupyterlab-manager": "jupyterlab_widgets",
}


def doctor(lectures: list[int]) -> None:
    """Check the installation, warm its caches and run the lectures. Refuse unless all is well."""
    paths = [numbered(number) for number in lectures] or shipped()
    # Older kernels would print a debugger's warning over the progress bars.
    os.environ.setdefault("PYDEVD_DISABLE_FILE_VALIDATION", "1")
    checks = {
        "versions": _versions,
        "kernel": _kernel,
        "extensions": _extensions,
        "data": _data,
        "caches": _caches,
        "server": _server,
    }
    for name, check in checks.items():
        problems = list(check())
        print(f"{name:<11} {'FAILED' if problems else 'ok'}", flush=True)
        _refuse(problems)  # The later checks import what this one found broken.
    _refuse([problem for path in paths for problem in _run(path)])
    print("ready")


def _refuse(problems: list[str]) -> None:
    if problems:
        raise Refusal("not ready.\n" + "\n".join(f"- {problem}" for problem in problems))


def _pip(*arguments: str) -> str:
    return f'Run: "{sys.executable}" -m pip install ' + " ".join(arguments)


def _versions() -> Iterator[str]:
    for need in map(Requirement, metadata.requires("coursekit") or []):
        if need.marker and not need.marker.evaluate({"extra": ""}):
            continue
        cure = _pip(f'"{need.name}{need.specifier}"')
        try:
            installed = metadata.version(need.name)
        except metadata.PackageNotFoundError:
            yield f"{need.name} is not installed. {cure}"
        else:
            if not need.specifier.contains(installed, prereleases=True):
                yield f"{need.name} is {installed}, but must be {need.specifier}. {cure}"


def _kernel() -> Iterator[str]:
    from jupyter_client.kernelspec import KernelSpecManager

    spec = KernelSpecManager().get_kernel_spec("python3")
    program = spec.argv[0]
    # Jupyter reads a bare "python" as its own interpreter.
    if program not in ("python", "python3") and Path(program).parent != Path(sys.executable).parent:
        yield (
            f"The kernel 'python3' runs {program}, not the Python that has the course. "
            f"Remove or rename the folder {spec.resource_dir}"
        )


def _extensions() -> Iterator[str]:
    from jupyter_core.paths import jupyter_path
    from jupyterlab_server.config import get_federated_extensions, get_static_page_config

    installed = get_federated_extensions(jupyter_path("labextensions"))
    disabled = get_static_page_config(level="all").get("disabledExtensions", {})
    for extension, package in EXTENSIONS.items():
        if extension not in installed:
            yield f"JupyterLab lacks {extension}. {_pip('--force-reinstall', package)}"
        elif disabled.get(extension):
            yield f"{extension} is switched off. Run: jupyter labextension enable {extension}"


def _data() -> Iterator[str]:
    from coursekit.datasets import SHAPES, load_dataset

    for name, shape in SHAPES.items():
        try:
            whole = load_dataset(name).shape == shape
        except (OSError, ValueError):
            whole = False
        if not whole:
            yield f"The data set {name} is missing or damaged. {REINSTALL}"


def _caches() -> Iterator[str]:
    result = subprocess.run(WARM, capture_output=True)
    if result.returncode:
        last = result.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        yield f"The fonts or the tree kernels could not be prepared ({last}). {REINSTALL}"


def _server() -> Iterator[str]:
    from coursekit.commands.rehearsal import rehearse

    if problem := rehearse():
        yield (
            f"Under `coursekit start`, {problem}. Look for the cause in the folder that "
            f"`jupyter --config-dir` prints. If it is not there: {REINSTALL}"
        )


def _run(path: Path) -> Iterator[str]:
    from nbclient.exceptions import CellExecutionError

    from coursekit.commands.kernel import client, progress_bar

    notebook = nbformat.read(path, 4)
    with tempfile.TemporaryDirectory() as folder, progress_bar(path.stem, notebook) as advance:
        try:
            client(notebook, on_cell_executed=advance).execute(cwd=folder)
        except CellExecutionError as error:
            yield f"{path.name} stopped with {error.ename}: {error.evalue}. {REINSTALL}"
        except (RuntimeError, TimeoutError) as error:
            yield f"The kernel for {path.name} failed: {error}. Close other programs and try again."
