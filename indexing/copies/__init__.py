"""Finding edited copies of a photo."""
