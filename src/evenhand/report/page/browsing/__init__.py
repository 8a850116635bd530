"""The records of runs as cards that a reader can search, filter and set side by side."""
