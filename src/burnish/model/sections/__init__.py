"""The parts of a report on a model, which its own report and an evaluation's share."""
