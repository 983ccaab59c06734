"""From a dataset to a model, its scores and its predictions."""
