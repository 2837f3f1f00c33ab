"""The click commands. Each parses its arguments, calls a use case and prints the result."""
