"""Column types and repairs, one rule a file."""
