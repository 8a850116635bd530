"""The functions that users call, and the `Run` that they hold."""
