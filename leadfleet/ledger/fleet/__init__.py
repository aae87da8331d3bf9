"""Stores what all workers share: the queue, rate limits, outages and who is alive."""
