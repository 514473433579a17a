"""Neighbours and labels in, tags out."""
