"""Decides which names are a company's own domain."""
