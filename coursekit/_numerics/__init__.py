"""The numerical work that makes the fits quick and accurate. No lecture needs to import it.

`factors` has the Cholesky and QR factorisations and the decision of a rank, which every linear fit
shares. `gram` sums products over the samples, `condensed` serves ridge and the lasso, and `threads`
shares out the work of the trees. The other modules serve the p-norm fit and logistic regression.
"""
