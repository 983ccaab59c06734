"""Copies of one photo: found by features, proven by alignment, gathered round the best."""
