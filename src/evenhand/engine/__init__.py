"""Between benchmarks and models: deduplication, the answer cache, progress and dispatch."""
