"""Several people in one prompt, whom the system ranks."""
