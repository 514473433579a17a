"""Datasets, photos and what people say about them."""
