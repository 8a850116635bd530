"""Models that assess texts for a benchmark."""
