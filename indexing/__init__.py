"""Pixels in, neighbours out. Knows arrays and ids, not words."""
