"""The site is built once for these tests. SITE_LECTURES="0 2 7" builds and tests only those."""

import os
import subprocess
import sys

import pytest

from tools import ROOT
from tools.build import chosen
from tools.site import SITE
from tools.site.serve import serving

NUMBERS = os.environ.get("SITE_LECTURES", "").split()
LECTURES = [path.stem for path in chosen(NUMBERS)]
REFERENCE = ["glossary", "notation", "formulas", "api"]


def pytest_generate_tests(metafunc):
    if "lecture" in metafunc.fixturenames:
        metafunc.parametrize("lecture", LECTURES)
    if "any_page" in metafunc.fixturenames:
        metafunc.parametrize("any_page", ["index", "search", *REFERENCE, *LECTURES])


@pytest.fixture(scope="session", autouse=True)
def built():
    subprocess.run([sys.executable, "-m", "tools.site", *NUMBERS], cwd=ROOT, check=True)
    return LECTURES


@pytest.fixture(scope="session")
def address(built, tmp_path_factory):
    """The site's address, under a sub-path as on GitHub Pages."""
    folder = tmp_path_factory.mktemp("server")
    (folder / "my course").symlink_to(SITE)
    with serving(folder) as root:
        yield f"{root}my%20course/"


@pytest.fixture
def page(page):
    """A page on which an error in a script fails the test."""
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    assert errors == []
