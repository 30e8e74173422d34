"""The Python that the site serves for checking answers: Pyodide, numpy, sympy and the package."""

import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from tools import ROOT
from tools.site import CACHE, HERE
from tools.site.drawing import digest
from tools.site.npm import fetch

PYODIDE = "pyodide@314.0.8", "9a52704e0ae5b07aaacb8e4fed9f1658e8024694a078695ea45ac79dee4cefcb"
_ITS_WHEELS = ["--platform=pyemscripten_2026_0_wasm32", "--python-version=3.14"]
_ITS_FILES = ["pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "pyodide-lock.json"]
_PACKER = [HERE / "pack.mjs", HERE / "pack.py"]


def can_be_built() -> bool:
    """Return whether this computer has the programs that fetch and prepare the runtime."""
    return bool(shutil.which("npm") and shutil.which("node"))


def write_runtime(folder: Path) -> None:
    """Put in `folder` all that the page's worker loads."""
    shutil.copytree(_libraries(), folder)
    with zipfile.ZipFile(folder / "course.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for root, name in [(ROOT, "coursekit"), (HERE, "in_page")]:
            for file in sorted((root / name).rglob("*")):
                if file.suffix in (".py", ".pyi"):
                    archive.write(file, file.relative_to(root))


def _libraries() -> Path:
    """Return a folder with Pyodide and its libraries, which only a change of pins builds again."""
    folder = CACHE / f"runtime-{digest([Path(__file__), HERE / 'runtime.txt', *_PACKER])}"
    if folder.exists():
        return folder
    pyodide = fetch(*PYODIDE)
    with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
        given, packed = Path(scratch, "given"), Path(scratch, "packed")
        packed.mkdir()
        pip = [sys.executable, "-m", "pip", "download", "--quiet", "--disable-pip-version-check"]
        pinned = [
            "--no-deps",
            "--only-binary=:all:",
            "--require-hashes",
            "-r",
            HERE / "runtime.txt",
        ]
        subprocess.run([*pip, *_ITS_WHEELS, "--dest", given, *map(str, pinned)], check=True)
        shutil.copy(pyodide / "python_stdlib.zip", given)
        subprocess.run(["node", _PACKER[0], pyodide, _PACKER[1], scratch], check=True)
        for name in _ITS_FILES:
            shutil.copy(pyodide / name, packed)
        packed.rename(folder)
    return folder
