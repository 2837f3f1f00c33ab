"""Every fuzz target, by name."""

from fuzz import clauses, files, plumbing, signed

TARGETS = clauses.TARGETS | signed.TARGETS | plumbing.TARGETS | files.TARGETS
