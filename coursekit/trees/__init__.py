"""Trees, bagging and boosting.

Read in this order: `tree`, `splitting`, `growing`, `bagging`, `objectives`, `rounds`, and then the
`estimators`. numba compiles the functions marked `@kernel` or `@compilable`, which is why they are
written as loops. `_fast` holds the loops for large data, and a reader can skip it.
"""
