"""Words: their spelling, their stems, and the starter vocabulary."""
