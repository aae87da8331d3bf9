"""Extracts a page's text and links from its HTML. The entry point is `extract.extract`."""
