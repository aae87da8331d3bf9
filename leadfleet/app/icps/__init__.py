"""The use cases that draft and refine an ICP, and decide companies under it."""
