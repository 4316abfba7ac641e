"""A fitted model, its predictors and its file. Imports no training library."""
