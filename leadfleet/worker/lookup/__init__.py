"""Finds the website of a company that a row only names. docs/finding-websites.md has the steps."""
