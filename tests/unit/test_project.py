"""The shape of the package and of its set-up files."""

import ast
import pkgutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement

import coursekit as ck
from coursekit.datasets import SHAPES

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
LAYERS = ("plots", "widgets", "exercises", "commands")


def imports(path):
    tree = ast.parse(path.read_text("utf-8"))
    # A view may name the type of what it draws; that import never runs.
    tree.body = [n for n in tree.body if not ast.unparse(n).startswith("if TYPE_CHECKING")]
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def layer(module):
    top, second, *_ = [*module.split("."), ""]
    if top != "coursekit":
        return top
    return second if second in (*LAYERS, "arrays") else "mathematics"


FORBIDDEN = {
    "arrays": {"mathematics", "matplotlib", "ipywidgets", *LAYERS},
    "mathematics": {"matplotlib", "ipywidgets", *LAYERS},
    "plots": {"mathematics", "sklearn", "ipywidgets", "widgets", "exercises", "commands"},
    "widgets": {"mathematics", "sklearn", "exercises", "commands"},
    "exercises": {"matplotlib", "ipywidgets", "plots", "widgets", "commands"},
    "commands": set(),
}


def test_imports_run_one_way():
    faults = []
    for path in (ROOT / "coursekit").rglob("[a-z]*.py"):
        own = layer(".".join(path.relative_to(ROOT).with_suffix("").parts))
        banned = FORBIDDEN[own] | {"tools", "statsmodels", "xgboost", "lightgbm"}
        faults += [(path.name, name) for name in imports(path) if layer(name) in banned]
    assert faults == []


def test_every_public_name_loads_and_no_module_shares_one():
    assert all(callable(getattr(ck, name)) for name in ck.__all__)
    assert not set(ck.__all__) & {module.name for module in pkgutil.iter_modules(ck.__path__)}


def test_the_first_lecture_pays_for_neither_scikit_learn_nor_numba():
    script = (
        "import sys, coursekit as ck; assert 'numpy' not in sys.modules;"
        "ck.live, ck.definiteness, ck.stationary_points, ck.check_gradient, ck.progress(1);"
        "ck.load_dataset('penguins'); print({'sklearn', 'numba'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_the_conda_environment_is_in_step_with_the_package():
    *conda, pip = yaml.safe_load((ROOT / "environment.yml").read_text("utf-8"))["dependencies"]
    listed = {
        str(Requirement(line.replace("-base", "").replace("_", "-")))
        for line in conda + pip["pip"][:-1]
    }
    needs = map(Requirement, PROJECT["project"]["dependencies"])
    # One file serves every platform, so it takes the lowest of the bounds that differ between them.
    wanted = {f"{n.name}{n.specifier}" for n in needs if not n.marker} | {"numba>=0.61"}
    assert listed == wanted | {"pip", f"python{PROJECT['project']['requires-python']}"}
    assert pip["pip"][-1] == "."


def test_the_pins_satisfy_the_bounds_and_name_no_address():
    text = (ROOT / "constraints.txt").read_text("utf-8")
    assert "://" not in text
    pins = [
        pin
        for pin in map(Requirement, text.splitlines())
        if not pin.marker or pin.marker.evaluate()
    ]
    versions = {pin.name: next(iter(pin.specifier)).version for pin in pins}
    for need in map(Requirement, PROJECT["project"]["dependencies"]):
        if not need.marker or need.marker.evaluate():
            assert versions[need.name] in need.specifier


@pytest.mark.parametrize("name", SHAPES)
def test_each_data_set_loads_and_is_credited(name):
    rows, columns = ck.load_dataset(name).shape
    assert f"| `{name}` | {rows:,} × {columns} |" in (ROOT / "data" / "README.md").read_text(
        "utf-8"
    )


def test_an_unknown_data_set_lists_the_known_ones():
    with pytest.raises(ValueError, match="auto, bikeshare"):
        ck.load_dataset("cars")
