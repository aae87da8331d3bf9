"""Calling the Messages API: the call itself, its faults, its pace and its cost."""
