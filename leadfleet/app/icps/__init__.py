"""Drafts and refines an ICP, and decides companies under it."""
