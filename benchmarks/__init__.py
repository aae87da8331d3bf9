"""Measurements. None is part of the tests."""
