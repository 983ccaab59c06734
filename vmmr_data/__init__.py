"""Clean, balanced, leak-free vehicle datasets, and the recognizers trained on them."""
