"""Fit one kind of model and return a plain predictor."""
