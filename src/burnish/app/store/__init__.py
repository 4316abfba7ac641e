"""Projects as plain files in one folder."""
