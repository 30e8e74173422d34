"""Pack the runtime's libraries as bytecode, so that no reader's phone has to compile them.

Bytecode suits one version of Python only, so `pack.mjs` runs this in Pyodide itself.
"""

import marshal
import warnings
from importlib.util import MAGIC_NUMBER
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

ARCHIVES = {
    "python_stdlib.zip": ["python_stdlib"],
    "numpy.zip": ["numpy", "lazy_loader"],
    "sympy.zip": ["sympy", "mpmath"],
}
UNUSED_FOLDERS = {"tests", "benchmarks", "f2py", "include", "_examples"}
UNUSED_ENDINGS = (".pyi", ".pxd", ".a", "/")


def pack(given: Path, packed: ZipFile) -> None:
    """Copy what is used from one archive to another, compiling on the way."""
    with ZipFile(given) as archive:
        for name in archive.namelist():
            is_unused = UNUSED_FOLDERS.intersection(name.split("/")) and ".dist-info" not in name
            if is_unused or name.endswith(UNUSED_ENDINGS):
                continue
            content = archive.read(name)
            if name.endswith(".py"):
                code = compile(content, name, "exec", dont_inherit=True)
                name, content = f"{name}c", MAGIC_NUMBER + bytes(12) + marshal.dumps(code)
            packed.writestr(name, content)


if __name__ == "__main__":
    warnings.simplefilter("ignore", SyntaxWarning)  # About the libraries' style.
    for target, libraries in ARCHIVES.items():
        with ZipFile(f"/job/packed/{target}", "w", ZIP_DEFLATED) as result:
            for library in libraries:
                pack(next(Path("/job/given").glob(f"{library}*")), result)
