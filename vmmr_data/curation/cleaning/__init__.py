"""The `clean` stage: one pass over each picture, then verdicts from what it measured."""
