"""ANNOR (Kuric and Bieliková, 2015): tags from local and global features in LSH tables."""
