"""Bringing photos and labels into a shared dataset."""
