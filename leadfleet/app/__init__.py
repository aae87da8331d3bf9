"""Holds the use cases that the command line, the page and both APIs share.

They take values and return records. None prints, exits or reads the current folder.
"""
