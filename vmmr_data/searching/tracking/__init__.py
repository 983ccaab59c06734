"""Follows vehicles through a video, and keeps the best crops of each."""
