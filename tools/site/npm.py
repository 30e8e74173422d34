"""Fetching one pinned package with npm."""

import hashlib
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

from tools.site import CACHE


def fetch(package: str, sha256: str) -> Path:
    """Return the folder of a package such as `name@1.2.3`. None of its scripts is run."""
    folder = CACHE / f"{package}-{sha256[:8]}"
    if folder.exists():
        return folder
    CACHE.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
        command = [shutil.which("npm") or "npm", "pack", "--loglevel=error", "--ignore-scripts"]
        subprocess.run([*command, package], cwd=scratch, check=True, stdout=subprocess.DEVNULL)
        (archive,) = Path(scratch).glob("*.tgz")
        if hashlib.sha256(archive.read_bytes()).hexdigest() != sha256:
            raise RuntimeError(f"npm gave a {package} that is not the one pinned, so it is unused.")
        with tarfile.open(archive) as files:
            files.extraction_filter = getattr(tarfile, "data_filter", None)
            files.extractall(scratch)
        Path(scratch, "package").rename(folder)
    return folder
