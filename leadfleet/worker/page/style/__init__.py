"""Applies a page's CSS, to tell which text a visitor sees."""
