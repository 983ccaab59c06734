"""Brings folders, published sets and tables of photos into a workspace."""
