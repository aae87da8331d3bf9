"""Stores the state of each job (one domain in one run), and a worker's lease on it."""
