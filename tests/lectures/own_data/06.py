"""Cars in place of tumours: two overlapping classes, and fewer rows and columns."""

LINE = 'ck.load_dataset("breast_cancer")'
INSTEAD = (
    'ck.load_dataset("auto").eval("target = 1 * (origin == 2)")'
    '[["weight", "acceleration", "year", "horsepower", "target"]]'
)
