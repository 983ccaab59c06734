"""`status --check`: the catalog against the files, and how to repair what differs."""
