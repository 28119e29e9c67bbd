"""Model evaluation: metrics, test sets, cross-validation and comparisons of methods."""
