"""Trees, bagging and boosting, all on one grower.

Read in this order: `tree` (what a tree is), `splitting` (the gain and the exact search), `growing`,
then the estimators in `lone`, `bagging` and `boosting`. `binning` and `histograms` hold the fast
search for large data, and `predicting` walks rows down to their leaves.
"""
