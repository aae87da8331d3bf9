"""Turning HTML into a page's text and links."""
