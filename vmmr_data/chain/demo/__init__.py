"""A small dealer site on loopback, and a build from it."""
