"""Applies an ICP's column rules to a list."""
