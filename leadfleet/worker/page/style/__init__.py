"""Applying CSS, to tell which text a visitor sees."""
