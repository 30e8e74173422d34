"""Penguins for cars: fewer rows, a target in the thousands, and a feature far from one tonne."""

LINE = 'ck.load_dataset("auto")'
INSTEAD = """ck.load_dataset("penguins").dropna().rename(columns={
    "flipper_length_mm": "weight", "body_mass_g": "mpg", "bill_length_mm": "horsepower"
})"""
