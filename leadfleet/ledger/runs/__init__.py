"""Stores what belongs to a run as a whole: its list, options, versions and state."""
