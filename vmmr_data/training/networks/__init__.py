"""The PyTorch networks of the recipes, and their losses."""
