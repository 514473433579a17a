"""Label files: one reader and writer a file, over the records in `records.py`."""
