"""The `evaluate` stage: scores with intervals, outside photos, and two models compared."""
