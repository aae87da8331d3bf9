"""The use cases that read a run's results."""
