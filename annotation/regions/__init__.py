"""Regions: their geometry, their masks, and what several people agree on."""
