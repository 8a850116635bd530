"""Models behind a chat endpoint."""
