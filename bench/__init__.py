"""Benchmarks of accuracy, speed and memory. Run one with `python -m bench.NAME`."""
