"""The numerical work that makes the fits quick and accurate. No lecture needs to import it.

`factors` has the Cholesky and QR factorisations and the decision of a rank, which every linear fit
shares. `gram` sums products over the samples, and `condensed` serves ridge and the lasso. Each of
the other modules serves one method.
"""
