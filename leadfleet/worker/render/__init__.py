"""Runs a page's scripts in Lightpanda, a small browser, with no network of its own."""
