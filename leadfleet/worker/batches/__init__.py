"""Sends a run's requests as Message Batches, each only once, and collects their results."""
