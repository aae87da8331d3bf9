"""The use cases that start, change and delete runs."""
