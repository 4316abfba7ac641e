"""The command line: options in, progress and summaries out."""
