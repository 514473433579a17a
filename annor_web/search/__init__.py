"""Search, teaching a word from its hits, and the review queue."""
