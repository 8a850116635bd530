"""Runs, shown to people: in the terminal, as a page, and as tables."""
