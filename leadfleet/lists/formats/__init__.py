"""Reads a file, or Python values, into a table of cells."""
