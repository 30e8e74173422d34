"""The checks of `tools.checks`, on every lecture in the notebooks folder."""

import os

import pytest

from tools.checks import CHECKS, Lecture
from tools.pictures import reason_not_to_compare
from tools.source import lectures


@pytest.fixture(scope="module", params=lectures(), ids=lambda path: path.stem)
def lecture(request):
    if not request.param.exists():
        pytest.fail(
            f"{request.param.name} has not been built. Run `make notebooks`.", pytrace=False
        )
    return Lecture(request.param)


@pytest.mark.parametrize("check", CHECKS)
def test_lecture(lecture, check):
    if faults := list(getattr(lecture, f"{check}_faults")()):
        pytest.fail("\n".join(faults), pytrace=False)


def test_pictures_are_compared():
    if reason := reason_not_to_compare():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
