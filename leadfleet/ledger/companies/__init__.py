"""Stores the one record that each company has, which all runs share."""
