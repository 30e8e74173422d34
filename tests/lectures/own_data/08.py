"""Cars for concrete: fewer rows and features, smaller numbers, and a year in place of the age."""

LINE = 'ck.load_dataset("concrete")'
INSTEAD = """(
    ck.load_dataset("auto")[["weight", "horsepower", "acceleration", "year", "mpg"]].dropna() / 1000
).rename(columns={"mpg": "compressive_strength"})"""
