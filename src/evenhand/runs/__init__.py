"""What a run leaves behind, and what is decided from it."""
