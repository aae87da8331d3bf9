"""Turns a list into queued domains. `plan.plan` works out what to do, and `enqueue` does it."""
