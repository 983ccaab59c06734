"""From files to kept photos: import, quality, views and duplicates."""
