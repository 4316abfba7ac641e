"""Finding and mending faults in sensor logs."""
