"""The people that a test swaps: their groups, where a text marks them, and how another takes their place."""
