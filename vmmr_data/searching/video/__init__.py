"""Finds, decodes and writes videos."""
