"""What a chat model's reply says."""
