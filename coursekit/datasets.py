"""The course's real data sets. `data/README.md` gives their origins, credits and licences."""

from importlib.resources import files

import pandas as pd

_IN_SCIKIT_LEARN = ("breast_cancer", "diabetes")


def dataset_names() -> list[str]:
    """Return the names that `load_dataset` takes."""
    shipped = [f.name[:-4] for f in files("coursekit.data").iterdir() if f.name.endswith(".csv")]
    return sorted([*shipped, *_IN_SCIKIT_LEARN])


def load_dataset(name: str) -> pd.DataFrame:
    """Return a fresh copy of a data set, in its own units, with the target among its columns.

    >>> load_dataset("auto").shape
    (392, 9)
    """
    if name not in dataset_names():
        raise ValueError(
            f"There is no data set {name!r}. Choose from {', '.join(dataset_names())}."
        )
    if name in _IN_SCIKIT_LEARN:
        from sklearn.datasets import load_breast_cancer, load_diabetes

        if name == "diabetes":
            return load_diabetes(as_frame=True, scaled=False).frame
        return load_breast_cancer(as_frame=True).frame
    with (files("coursekit.data") / f"{name}.csv").open("rb") as file:
        return pd.read_csv(file)
