"""Turns a fetched page's HTML into the text and links that the model is shown."""
