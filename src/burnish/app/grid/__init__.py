"""A grid that asks the server for one block of rows at a time."""
