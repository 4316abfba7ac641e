"""The screens of the other tools: sensor repair, projections and odds."""
