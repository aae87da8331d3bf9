"""Pure functions of a company's findings: which to use, which are open, and the note."""
