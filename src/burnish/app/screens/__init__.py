"""The screens that open, clean and combine tables."""
