"""Colors in three passes, suspect labels, and the review page."""
