"""Regions, and the campaigns in which workers draw them."""
