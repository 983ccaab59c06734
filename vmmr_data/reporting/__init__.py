"""The HTML report on a workspace and its datasets."""
