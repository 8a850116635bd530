"""The one `Brief` of a run, of a comparison and of a gate."""
