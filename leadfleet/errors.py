"""Errors that reach the user. Each message names the cause and the fix."""


class Fault(Exception):
    """Something that leadfleet depends on is broken."""

    exit_code = 1


class BadInput(Fault):
    """A file, an option or a setting cannot be used as given."""

    exit_code = 2
