"""Reads a lead list: its file, its layout and its website column."""
