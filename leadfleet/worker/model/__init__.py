"""Calls the Messages API, and handles its errors, its rate limit and its cost."""
