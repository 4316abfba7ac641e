"""From a clean table to the matrices that learners read."""
