"""Reading a file or values into a table of cells."""
