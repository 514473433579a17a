"""Label files: one reader a file."""
