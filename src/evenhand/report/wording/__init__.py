"""Results in plain words, for every kind of output."""
