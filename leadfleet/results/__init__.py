"""Getting results out: the exported list, and the story of one domain."""
