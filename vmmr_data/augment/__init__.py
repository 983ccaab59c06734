"""From kept photos to a dataset: selection, splits, balancing and filters."""
