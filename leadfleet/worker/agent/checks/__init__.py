"""Checks what the model claims against the pages, and accepts or refuses it."""
