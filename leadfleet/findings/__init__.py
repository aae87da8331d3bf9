"""Decides, with pure functions, which findings to use, what is still open, and the note."""
