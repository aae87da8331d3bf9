"""The commands, grouped by subject. Each parses its arguments, calls a use case and prints."""
