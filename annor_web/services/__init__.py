"""The servers that Annor can use in place of files in its home."""
