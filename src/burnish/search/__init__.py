"""Choosing, tuning and combining models within a budget."""
