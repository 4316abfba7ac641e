"""Bookmaker's arithmetic."""
