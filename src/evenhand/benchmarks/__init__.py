"""The benchmarks, and what they are built from. `protocol` says what one consists of."""
