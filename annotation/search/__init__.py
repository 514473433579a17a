"""Finding photos by their tags, names and captions, by a description, or by likeness."""
