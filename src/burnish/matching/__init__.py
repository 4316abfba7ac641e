"""Fuzzy lookup."""
