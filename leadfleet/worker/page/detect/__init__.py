"""Detects what kind of page this is, which tools it loads, and what its HTML lacks."""
