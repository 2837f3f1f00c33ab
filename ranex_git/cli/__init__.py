"""Commands and hook entry points."""
