"""Sensor repair on a chart."""
