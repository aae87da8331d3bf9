"""Finds the columns that hold websites, names and record IDs."""
