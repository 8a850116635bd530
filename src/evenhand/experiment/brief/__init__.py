"""A test of the user's own system, in words."""
