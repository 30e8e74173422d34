"""The shape of the package and of its set-up files."""

import ast
import inspect
import pkgutil
import subprocess
import sys
import tomllib
from pathlib import Path

import jedi
import pytest
import yaml
from packaging.requirements import Requirement

import coursekit as ck
from coursekit.datasets import SHAPES

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
ABOVE = {"plots", "widgets", "exercises", "marking", "commands", "_server"}
DRAWING = {"matplotlib", "ipywidgets"}
PLAIN = """calculus quadratics finite_differences stationary descent stochastic losses norms trace
pnorm_loss pnorm_fit likelihood statistics series least_squares uncertainty logistic newton
logistic_fit ridge lasso folds grids selection stopping trees.bagging trees.objectives trees.rounds
trees.splitting""".split()  # noqa: SIM905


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
    return second if second in {"_checks", "_numerics", *ABOVE} else "mathematics"


FORBIDDEN = {
    "_checks": {"_numerics", "mathematics", *DRAWING, *ABOVE},
    "_numerics": {"mathematics", *DRAWING, *ABOVE},
    "mathematics": DRAWING | ABOVE,
    "plots": {"_numerics", "mathematics", "sklearn", "ipywidgets", *ABOVE} - {"plots"},
    "widgets": {"_numerics", "mathematics", "sklearn", *ABOVE} - {"plots", "widgets"},
    "exercises": (DRAWING | ABOVE) - {"exercises"},
    "marking": {*DRAWING, "plots", "widgets", "commands"},
    "commands": set(),
    "_server": set(),
}


def loaded_by(script, libraries):
    """Return those of the libraries that a fresh interpreter has loaded after a script."""
    script += "; import sys; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    return libraries & set(modules)


def test_imports_run_one_way():
    faults = []
    for path in (ROOT / "coursekit").rglob("*.py"):
        # These two are the entrances, above every layer.
        if path not in (ROOT / "coursekit/__init__.py", ROOT / "coursekit/__main__.py"):
            own = layer(".".join(path.relative_to(ROOT).with_suffix("").parts))
            banned = FORBIDDEN[own] | {"tools", "statsmodels", "xgboost", "lightgbm"}
            faults += [(path.name, name) for name in imports(path) if layer(name) in banned]
    assert faults == []


def test_the_door_needs_only_numpy():
    script = (
        "from coursekit._checks import arrays, dependence, functions, settings;"
        "arrays.as_data([[1], ['2']], [1, 2]); arrays.as_labels(['a', 'b'], 'y');"
        "settings.as_penalties([1]); settings.require_memory(1e6, 'A path')"
    )
    assert loaded_by(script, {"sklearn", "pandas", "joblib", "psutil", "scipy"}) == set()


def test_the_lectures_plain_functions_load_neither_scikit_learn_nor_joblib():
    script = "; ".join(f"import coursekit.{module}" for module in PLAIN)
    assert loaded_by(script, {"sklearn", "joblib"}) == set()


def test_an_editor_can_complete_describe_and_find_every_public_name(tmp_path, monkeypatch):
    monkeypatch.setattr(jedi.settings, "cache_directory", str(tmp_path))

    def typed(text):
        code, python = f"import coursekit as ck\nck.{text}", jedi.InterpreterEnvironment()
        return jedi.Script(code, project=jedi.Project(ROOT), environment=python)

    assert set(ck.__all__) <= {offer.name for offer in typed("").complete()}
    for name in ck.__all__:
        real = inspect.unwrap(getattr(ck, name))
        (place,) = typed(name).goto(follow_imports=True)
        assert (place.module_path, place.name) == (Path(inspect.getfile(real)), name)
        assert place.docstring(raw=True)
        (signature,) = typed(f"{name}(").get_signatures()
        assert [p.name for p in signature.params] == list(inspect.signature(real).parameters)


def test_every_public_name_loads_and_no_module_shares_one():
    assert all(callable(getattr(ck, name)) for name in ck.__all__)
    assert not set(ck.__all__) & {module.name for module in pkgutil.iter_modules(ck.__path__)}


def test_the_first_lecture_pays_for_neither_scikit_learn_nor_numba():
    script = (
        "import sys, coursekit as ck; assert 'numpy' not in sys.modules;"
        "ck.live, ck.definiteness, ck.stationary_points, ck.check_gradient, ck.progress(1);"
        "ck.load_dataset('penguins')"
    )
    assert loaded_by(script, {"sklearn", "numba"}) == set()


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
