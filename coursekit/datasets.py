"""The course's real data sets. `data/README.md` gives their origins, credits and licences."""

from importlib.resources import files

import pandas as pd

SHAPES = {
    "auto": (392, 9),
    "bikeshare": (8645, 15),
    "breast_cancer": (569, 31),
    "coal": (191, 1),
    "concrete": (1030, 9),
    "credit": (4454, 14),
    "diabetes": (442, 11),
    "longley": (16, 7),
    "penguins": (344, 8),
    "sonic_wind": (36000, 3),
    "stackloss": (21, 4),
}


def load_dataset(name: str) -> pd.DataFrame:
    """Return a fresh copy of a data set, in its own units, with the target among its columns.

    >>> load_dataset("auto").shape
    (392, 9)
    """
    if name not in SHAPES:
        raise ValueError(f"There is no data set {name!r}. Choose from {', '.join(SHAPES)}.")
    if name in ("breast_cancer", "diabetes"):
        from sklearn.datasets import load_breast_cancer, load_diabetes

        if name == "diabetes":
            return load_diabetes(as_frame=True, scaled=False).frame
        return load_breast_cancer(as_frame=True).frame
    with (files("coursekit.data") / f"{name}.csv").open("rb") as file:
        return pd.read_csv(file)
