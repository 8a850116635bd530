"""Intervals, tests and corrections. Nothing here knows of language models."""
