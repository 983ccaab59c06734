"""Scores a search against annotated boxes."""
