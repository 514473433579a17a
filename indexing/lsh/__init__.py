"""Locality-sensitive hashing: hash families, probing and verification."""
