"""Penguins for cars: fewer rows, a target in the thousands, and categories that are words."""

LINE = 'ck.load_dataset("auto")'
INSTEAD = """ck.load_dataset("penguins").dropna().drop(columns="year").rename(columns={
    "bill_length_mm": "weight", "flipper_length_mm": "year", "body_mass_g": "mpg", "sex": "origin"
})"""
