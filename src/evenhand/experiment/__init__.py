"""The test of a user's own system. `method` reads as the whole of it."""
