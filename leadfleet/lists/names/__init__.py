"""Works with the names of a list's companies, for the rows that have no website of their own."""
