"""Connects the library to the taggers."""
