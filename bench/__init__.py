"""Benchmarks of the built programs beside other simulators: python -m bench --help."""
