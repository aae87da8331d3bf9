"""A list through a real fleet while faults are done to it, counted at the sandbox's end."""
