"""Taking photos and labels out, in the formats of other tools."""
