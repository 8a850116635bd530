"""What benchmarks are built from. `protocol` says what one consists of, and `evenhand.plugin` exports it."""
