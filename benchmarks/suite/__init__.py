"""The benchmarks that `benchmarks/run` runs. Every figure is a ratio from one run."""
