"""Principal components and linear discriminants."""
