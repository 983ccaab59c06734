"""From a dealer site to listings and photos."""
