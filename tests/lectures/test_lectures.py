"""The checks of `tools.checks`, on every lecture in the notebooks folder."""

import os

import pytest

from tools.checks import CHECKS, Lecture
from tools.pictures import reason_not_to_compare
from tools.source import lectures


@pytest.mark.parametrize("path", lectures(), ids=lambda path: path.stem)
@pytest.mark.parametrize("check", CHECKS)
def test_lecture(check, path):
    if not path.exists():
        pytest.fail(f"{path.name} has not been built. Run `make notebooks`.", pytrace=False)
    if faults := list(getattr(Lecture(path), f"{check}_faults")()):
        pytest.fail("\n".join(faults), pytrace=False)


def test_pictures_are_compared():
    if reason := reason_not_to_compare():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
