"""Finds the main vehicle in each photo."""
