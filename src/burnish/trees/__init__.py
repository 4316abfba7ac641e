"""One binner, one grower and one predictor, and the ensembles built on them."""
