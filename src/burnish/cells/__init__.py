"""What a cell's text means."""
