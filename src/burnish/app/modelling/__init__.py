"""Finding a model, and using it: the questions, the report, one row and a new file."""
