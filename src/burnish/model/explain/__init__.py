"""Why a model predicts what it does: each column's share of each prediction."""
