"""The numerical work that makes the fits quick and accurate. No lecture needs to import it.

`gram` sums products over the samples, and `threads` shares out such work. `condensed` and
`path_validation` serve ridge and the lasso, `logistic_steps` serves logistic regression, and the
`pnorm_` modules serve the p-norm fit.
"""
