"""Installing without a clone. These tests use the package index, and the last commit."""

import os
import re
import subprocess
import sys
import urllib.request
from pathlib import Path

import pytest

from tools.platforms import obstacle
from tools.source import lectures

ROOT = Path(__file__).parents[2]
UV = Path(sys.executable).with_name("uv")
PINS = ROOT / "constraints.txt"
# A locale that is not UTF-8, and no way back to the checkout.
ENV = os.environ | {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0", "PYTHONPATH": ""}


def run(*command, **options):
    result = subprocess.run(
        command, capture_output=True, encoding="utf-8", errors="replace", **options
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def wheel(folder):
    run("git", "clone", ROOT, folder / "clone")
    run(UV, "build", "--wheel", "--python", sys.executable, "--out-dir", folder, folder / "clone")
    return next(folder.glob("*.whl"))


def git_url(_folder):
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("package", [wheel, git_url])
def test_a_clean_install_gives_every_lecture_and_they_run(package, tmp_path):
    home = tmp_path / "a new user"
    run(UV, "venv", "--python", sys.executable, home / "env")
    run(UV, "pip", "install", "--python", home / "env", "-c", PINS, package(tmp_path))
    command = home / "env" / Path(sys.executable).parent.name / "coursekit"
    env = {name: value for name, value in ENV.items() if name != "PYTHONDONTWRITEBYTECODE"}
    start = [command, "start", "--no-browser"]
    with subprocess.Popen(start, cwd=home, env=env, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = next(line.strip() for line in server.stdout if "token=" in line)
            with urllib.request.urlopen(re.sub(r"/lab.*\?", "/api/contents?", address)) as reply:
                listing = reply.read().decode()
        finally:
            server.terminate()
    for lecture in lectures():
        assert lecture.name in listing
        assert (home / "my-course" / lecture.name).exists()
    assert run(command, "doctor", cwd=home, env=env).endswith("ready\n")


def test_uvx_delivers_a_correction(tmp_path):
    clone = tmp_path / "clone"
    run("git", "clone", ROOT, clone)
    uvx = [UV, "tool", "run", "--python", sys.executable, "-c", PINS, "--from", ".", "coursekit"]
    run(*uvx, "start", "--no-server", tmp_path / "before", cwd=clone)
    lecture = clone / "notebooks" / "02_gradient_descent.ipynb"
    lecture.write_bytes(lecture.read_bytes().replace(b"Lecture 2", b"Lecture two"))
    run(*uvx, "start", "--no-server", tmp_path / "after", cwd=clone)
    assert (tmp_path / "after" / lecture.name).read_bytes() == lecture.read_bytes()


PLATFORMS = {
    "win-amd64": "x86_64-pc-windows-msvc",
    "win-arm64": "aarch64-pc-windows-msvc",
    "linux-x86_64": "x86_64-manylinux_2_28",
    "linux-aarch64": "aarch64-manylinux_2_28",
    "darwin-x86_64": "x86_64-apple-darwin",
    "darwin-arm64": "aarch64-apple-darwin",
}


@pytest.mark.parametrize("minor", range(11, 16))
@pytest.mark.parametrize("platform", PLATFORMS)
def test_the_pins_resolve_from_wheels_exactly_where_make_lab_goes_ahead(platform, minor):
    target = ["--python-platform", PLATFORMS[platform], "--python-version", f"3.{minor}"]
    target += ["--only-binary", ":all:", "--no-python-downloads"]
    command = [UV, "pip", "compile", ROOT / "pyproject.toml", "-c", PINS, *target]
    result = subprocess.run(command, capture_output=True, text=True)
    if obstacle(platform, (3, minor)):
        assert "no usable wheels" in " ".join(result.stderr.split())
    else:
        assert "\nnumba==" in result.stdout, result.stderr
