"""Learning from drawn regions: which pieces of a photo show a word, and so where its tags are."""
