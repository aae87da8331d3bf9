"""Recognising what a page is, what it loads and what it lacks."""
