"""From a description to the vehicle in traffic video."""
