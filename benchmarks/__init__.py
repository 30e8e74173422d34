"""`make bench`. Each module with a function `rows` is a group of the table."""
