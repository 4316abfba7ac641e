"""Raw cells with their addresses in, safe tables out."""
