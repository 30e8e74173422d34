"""Cars in place of patients: fewer rows and columns, and a target in the thousands."""

LINE = 'ck.load_dataset("diabetes")'
INSTEAD = (
    'ck.load_dataset("auto").dropna().rename(columns={"weight": "target"})'
    '[["mpg", "displacement", "horsepower", "acceleration", "year", "target"]]'
)
