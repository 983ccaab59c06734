"""The `vmmr-data` command: a thin skin on the public functions."""
