"""Per-photo work on a Ray cluster. Ray is imported only where it is the engine."""
