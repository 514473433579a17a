"""A whole installation in one zip file, which any later release can restore into any kind of storage."""
